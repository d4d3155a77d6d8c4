package ascii

import (
	"strings"
	"testing"
	"unicode"
)

func TestEachByteAgreesWithUnicode(t *testing.T) {
	for i := range 256 {
		c, r, plain := byte(i), rune(i), i < 128
		got := [...]bool{IsDigit(c), IsUpper(c), IsLower(c), IsLetter(c), IsHex(c), Lower(c) != c}
		want := [...]bool{
			plain && unicode.IsDigit(r), plain && unicode.IsUpper(r), plain && unicode.IsLower(r), plain && unicode.IsLetter(r),
			strings.ContainsRune("0123456789abcdefABCDEF", r), plain && unicode.IsUpper(r),
		}
		if got != want {
			t.Errorf("%q: got %v, want %v", c, got, want)
		}
	}
}

func TestOffsetsOutsideTheTextAreSafe(t *testing.T) {
	if At("a", -1) != 0 || At("a", 1) != 0 || HasAt("ab", -1, "a") || HasAt("ab", 1, "bc") || !HasAt("ab", 1, "b") || All("", IsDigit) || HasAnyPrefix("", "a") {
		t.Error("a test looked outside its text")
	}
	if Skip("12a", 0, IsDigit) != 2 || SkipBack("a12", 3, IsDigit) != 1 || NextBlank("ab\tc", 0) != 2 {
		t.Error("a run ends in the wrong place")
	}
}
