package core

import "github.com/searchops-dev/searchops/core/redact"

// shorten redacts text, cuts it to limit characters and marks the cut.
func shorten(text string, limit int) string {
	short, _ := redact.Shorten(text, limit)
	return short
}

// clipper shortens the texts of a result and counts those that it cut.
type clipper struct{ cut int }

func (c *clipper) clip(text *string, limit int) {
	if len(*text) <= limit {
		return
	}
	var cut bool
	if *text, cut = redact.Shorten(*text, limit); cut {
		c.cut++
	}
}
