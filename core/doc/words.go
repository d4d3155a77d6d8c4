package doc

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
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

func unsafe(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// OneLine is Lines with each line break shown as ↵.
func OneLine(text string) string {
	return strings.ReplaceAll(strings.TrimRight(Lines(text), "\n"), "\n", " ↵ ")
}

// Count writes 383697 as 383,697.
func Count(n int64) string { return humanize.Comma(n) }

// Counted writes a count with its noun, such as "1 event" or "2,000 events".
func Counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Bytes writes a size such as "509 MB".
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// Number writes a measurement with up to three decimals, or three digits if it is small.
func Number(value float64) string {
	if math.Abs(value) < 1 {
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	return humanize.Commaf(math.Round(value*1000) / 1000)
}

// Percent writes a share from 0 to 1, and never rounds a part to none or to all.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.01:
		return "<1%"
	case share > 0.99 && share < 1:
		return ">99%"
	}
	return strconv.FormatFloat(share*100, 'f', 0, 64) + "%"
}

// Time writes an instant in UTC to the millisecond, and the zero time as "".
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}

// Sparkline draws counts in at most width cells. Only an empty cell is blank.
func Sparkline(counts []int64, width int) string {
	steps := []rune(" ▁▂▃▄▅▆▇█")
	width = min(width, len(counts))
	cells, most := make([]float64, width), 0.0
	for c := range cells {
		part := counts[c*len(counts)/width : (c+1)*len(counts)/width]
		for _, n := range part {
			cells[c] += float64(n) / float64(len(part))
		}
		most = max(most, cells[c])
	}
	out := make([]rune, width)
	for c, mean := range cells {
		out[c] = steps[0]
		if mean > 0 {
			out[c] = steps[1+int(mean/most*7+0.5)]
		}
	}
	return string(out)
}

func barOf(count, most int64) string {
	const cells = 30
	if count <= 0 {
		return ""
	}
	eighths := max(1, int(float64(count)/float64(most)*cells*8))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
