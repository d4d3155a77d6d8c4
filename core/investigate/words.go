package investigate

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// shorten leaves text that fits to the redaction of the whole package.
func shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	short, _ := redact.Shorten(text, limit)
	return short
}

// shortenStack cuts from the middle, as some languages name the cause first and others last.
func shortenStack(stack string, limit int) string {
	runes := []rune(redact.Text(stack))
	if len(runes) <= limit {
		return stack
	}
	head, tail := string(runes[:limit/2]), string(runes[len(runes)-limit/2:])
	if end := strings.LastIndexByte(head, '\n'); end > 0 {
		head = head[:end]
	}
	if _, whole, found := strings.Cut(tail, "\n"); found && whole != "" {
		tail = whole
	}
	return head + "\n…\n" + tail
}

func quoted(template string) string { return withQuotes(shorten(template, maxTitleChars)) }

// withQuotes leaves alone a text that opens with quotes of its own, as a request line does.
func withQuotes(text string) string {
	if strings.HasPrefix(text, `"`) {
		return text
	}
	return `"` + text + `"`
}

func logged(service string) string {
	if service == "" {
		return "was logged"
	}
	return shorten(service, maxTitleChars) + " logged"
}

func between(r logs.Range) string {
	return "from " + r.From.UTC().Format(time.RFC3339) + " to " + r.To.UTC().Format(time.RFC3339)
}
