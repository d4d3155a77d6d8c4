package investigate

import (
	"time"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// shorten cuts text to limit characters and marks the cut. It redacts first,
// because half a secret would no longer be recognised.
func shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	text = redact.Text(text)
	for at := range text {
		if limit--; limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

func quoted(template string) string { return `"` + shorten(template, maxTitleChars) + `"` }

func logged(service string) string {
	if service == "" {
		return "was logged"
	}
	return shorten(service, maxTitleChars) + " logged"
}

func between(r logs.Range) string {
	return "from " + r.From.UTC().Format(time.RFC3339) + " to " + r.To.UTC().Format(time.RFC3339)
}
