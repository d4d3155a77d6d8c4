package pattern

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Short lists of words are written as alternatives, "a|b|c". Searching those costs
// less than a map, and the same text serves in a regular expression.

// oneOf reports whether word is among the alternatives.
func oneOf[S ascii.Text](alternatives string, word S) bool {
	const longest = 16
	if len(word) == 0 || len(word) > longest {
		return false
	}
	for at := 0; ; at++ {
		found := strings.Index(alternatives[at:], string(word))
		if found < 0 {
			return false
		}
		at += found
		if end := at + len(word); (at == 0 || alternatives[at-1] == '|') && (end == len(alternatives) || alternatives[end] == '|') {
			return true
		}
	}
}

// endsFold reports whether word ends, in any case, in one of the lower-case alternatives.
func endsFold[S ascii.Text](word S, alternatives string) bool {
	return foldedSuffix(word, alternatives, 0)
}

// equalsFold reports whether word is, in any case, one of the lower-case alternatives.
func equalsFold[S ascii.Text](word S, alternatives string) bool {
	return foldedSuffix(word, alternatives, len(word))
}

func foldedSuffix[S ascii.Text](word S, alternatives string, shortest int) bool {
	for end := len(alternatives); end > 0 && len(word) > 0; end-- {
		n := 0
		for n < len(word) && n < end && word[len(word)-1-n]|0x20 == alternatives[end-1-n] {
			n++
		}
		if end -= n; n > 0 && n >= shortest && (end == 0 || alternatives[end-1] == '|') {
			return true
		}
		for end > 0 && alternatives[end-1] != '|' {
			end--
		}
	}
	return false
}
