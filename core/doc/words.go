package doc

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

// Lines makes text harmless in a terminal and keeps its line breaks. Escape
// sequences are dropped; other controls, and marks that reorder text, become U+FFFD.
func Lines(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	text = strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(withoutStyles(text))
	return strings.Map(func(r rune) rune {
		if unsafe(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// withoutStyles drops control sequences (ESC [ …) only. Other escapes can
// swallow any length of text, which has to stay visible.
func withoutStyles(text string) string {
	var out strings.Builder
	for {
		at := strings.Index(text, "\x1b[")
		if at < 0 {
			return out.String() + text
		}
		_, _, length, _ := ansi.DecodeSequence(text[at:], ansi.NormalState, nil)
		out.WriteString(text[:at])
		text = text[at+max(length, 1):]
	}
}

func unsafe(r rune) bool { return r != '\n' && glyph.Unsafe(r) }

// OneLine is Lines with each line break shown as ↵.
func OneLine(text string) string {
	return strings.ReplaceAll(strings.TrimRight(Lines(text), "\n"), "\n", " ↵ ")
}
