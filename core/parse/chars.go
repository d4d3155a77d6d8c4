package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

var newline, space, quote, dash = []byte("\n"), []byte(" "), []byte(`"`), []byte("-")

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
		if ascii.IsAlnum(byte(c)) {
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

func digitsEnd(text []byte, at int) int { return ascii.Skip(text, at, ascii.IsDigit) }

func blanksEnd(text []byte, at int) int { return ascii.Skip(text, at, ascii.IsBlank) }

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, newline)
	return line
}
