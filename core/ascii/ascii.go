// Package ascii tests and scans the ASCII characters of a text, without
// decoding or allocating. Bytes outside ASCII pass none of its tests.
package ascii

// Text is a string or its bytes.
type Text interface{ ~string | ~[]byte }

// For work on eight bytes at once.
const (
	// Ones, times a byte, gives that byte eight times.
	Ones = 0x0101010101010101
	// HighBits is clear in each ASCII character.
	HighBits = 0x80 * Ones
	// CaseBits is set in each lower-case letter.
	CaseBits = 0x20 * Ones
)

// IsDigit reports 0 to 9.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsUpper reports A to Z.
func IsUpper(c byte) bool { return c-'A' < 26 }

// IsLower reports a to z.
func IsLower(c byte) bool { return c-'a' < 26 }

// IsLetter reports a letter in either case.
func IsLetter(c byte) bool { return IsLower(c | 0x20) }

// IsAlnum reports a letter or a digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsWord reports a letter, a digit or an underscore.
func IsWord(c byte) bool { return IsAlnum(c) || c == '_' }

// IsBlank reports a space or a tab.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' }

// IsHex reports a hexadecimal digit in either case.
func IsHex(c byte) bool { return hexDigits[c] }

// hexDigits spares a branch, which the processor would guess wrong all through a random id.
var hexDigits = func() (is [256]bool) {
	for _, c := range "0123456789abcdefABCDEF" {
		is[c] = true
	}
	return is
}()

// Lower gives a capital in lower case, and any other byte as it is.
func Lower(c byte) byte {
	if IsUpper(c) {
		return c | 0x20
	}
	return c
}

// At is text[at], and 0 outside the text.
func At[T Text](text T, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// Skip gives the end of the run of bytes, from at on, for which is holds.
func Skip[T Text](text T, at int, is func(byte) bool) int {
	for at < len(text) && is(text[at]) {
		at++
	}
	return at
}

// SkipBack gives the start of the run of bytes, up to end, for which is holds.
func SkipBack[T Text](text T, end int, is func(byte) bool) int {
	for end > 0 && is(text[end-1]) {
		end--
	}
	return end
}

// NextBlank gives the offset of the first space or tab from at on, or the length of the text.
func NextBlank[T Text](text T, at int) int {
	for at < len(text) && !IsBlank(text[at]) {
		at++
	}
	return at
}

// All reports whether the text is not empty and is holds for each of its bytes.
func All[T Text](text T, is func(byte) bool) bool {
	return len(text) > 0 && Skip(text, 0, is) == len(text)
}

// HasPrefix reports whether the text starts with prefix.
func HasPrefix[T Text](text T, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// HasSuffix reports whether the text ends with suffix.
func HasSuffix[T Text](text T, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

// HasAt reports whether want stands at an offset, which may lie outside the text.
func HasAt[T Text](text T, at int, want string) bool {
	return at >= 0 && at+len(want) <= len(text) && string(text[at:at+len(want)]) == want
}

// HasAnyPrefix reports whether the text starts with one of the prefixes, none of which may be empty.
func HasAnyPrefix[T Text](text T, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if last := len(prefix) - 1; At(text, last) == prefix[last] && HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// EqualFold reports whether the text is want in any letter case.
func EqualFold[T Text](text T, want string) bool {
	if len(text) != len(want) {
		return false
	}
	for i := range len(want) {
		if Lower(text[i]) != Lower(want[i]) {
			return false
		}
	}
	return true
}

// IsUUID reports 36 characters in the form 8-4-4-4-12.
func IsUUID[T Text](text T) bool {
	if len(text) != 36 {
		return false
	}
	for i := range 36 {
		if dash := i == 8 || i == 13 || i == 18 || i == 23; dash && text[i] != '-' || !dash && !IsHex(text[i]) {
			return false
		}
	}
	return true
}
