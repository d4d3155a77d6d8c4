package parse

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }

// A class is a set of ASCII characters, as a bit in classes.
type class uint8

const (
	nameChars   class = 1 << iota // of a host or a class
	keyChars                      // of a logfmt key
	loggerChars                   // of a logger, such as "a.B$C" or "a.[/].b"
	wordStops                     // that can end a word of a header
)

var classes = func() (table [256]class) {
	for c := range table {
		if isAlnum(byte(c)) {
			table[c] = nameChars | keyChars | loggerChars
		}
	}
	for in, members := range [...]string{nameChars: "_.-", keyChars: "_.-@/#", loggerChars: "_.-$:/[]*#", wordStops: " \t|[]"} {
		for _, c := range members {
			table[c] |= class(in)
		}
	}
	return table
}()

// end gives the end of the run of the class's characters from at.
func (in class) end(text []byte, at int) int {
	for uint(at) < uint(len(text)) && classes[text[at]]&in != 0 {
		at++
	}
	return at
}

func isName(c byte) bool { return classes[c]&nameChars != 0 }

// peek gives 0 outside the text.
func peek(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// runEnd gives the end of the run of bytes from at for which is holds.
func runEnd(text []byte, at int, is func(byte) bool) int {
	for at < len(text) && is(text[at]) {
		at++
	}
	return at
}

func digitsEnd(text []byte, at int) int { return runEnd(text, at, isDigit) }

// tokenEnd gives the offset of the next blank, or the end of the text.
func tokenEnd(text []byte, at int) int {
	return runEnd(text, at, func(c byte) bool { return !isBlank(c) })
}

func every(text []byte, is func(byte) bool) bool {
	return len(text) > 0 && runEnd(text, 0, is) == len(text)
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if hasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
