package core

import (
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/redact"
)

// shorten cuts text to limit characters and marks the cut. It redacts first,
// because half a secret would no longer be recognised.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = redact.Text(text)
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	end := 0
	for range limit {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end] + "…"
}

// clipper shortens the texts of a result and counts those that it cut.
type clipper struct{ cut int }

func (c *clipper) clip(text *string, limit int) {
	if utf8.RuneCountInString(*text) > limit {
		*text = shorten(*text, limit)
		c.cut++
	}
}
