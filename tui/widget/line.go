package widget

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Line is one row of styled text.
type Line []Span

const ellipsis = "…"

// next splits off the first character as a reader sees it, and gives its glyph
// and its width in cells. Whatever a terminal would act on is shown as U+FFFD.
func next(text string) (glyph string, width int, rest string) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r >= ' ' && r < 0x7f && (len(text) == 1 || text[1] < utf8.RuneSelf):
		return text[:1], 1, text[1:]
	case unsafe(r):
		return "\uFFFD", 1, text[size:]
	}
	glyph, width = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if at := strings.IndexFunc(glyph, unsafe); at > 0 {
		glyph, width = glyph[:at], ansi.StringWidth(glyph[:at]) // a broken character takes the bytes after it along
	}
	rest = text[len(glyph):]
	if len(glyph) > size {
		// Terminals disagree on the width of a composed emoji and agree on that of its first part.
		if at := strings.IndexFunc(glyph[size:], composes); at >= 0 && (r < utf8.RuneSelf || !unicode.IsLetter(r)) {
			glyph = glyph[:size+at]
		}
		width = max(ansi.StringWidth(glyph), spacing(glyph))
	}
	return glyph, width, rest
}

// spacing counts the letters and vowel signs of a syllable, as in Devanagari or
// Thai. Most terminals give each a cell, and some give the syllable one in all.
func spacing(glyph string) (cells int) {
	for _, r := range glyph {
		if unicode.In(r, unicode.Letter, unicode.Mc) && !unicode.Is(unicode.Hangul, r) {
			cells++
		}
	}
	return cells
}

func unsafe(r rune) bool { return r == utf8.RuneError || glyph.Unsafe(r) }

// composes holds for the joiner, the emoji selector, the keycap and the skin tones.
func composes(r rune) bool {
	return r == 0x200d || r == 0xfe0f || r == 0x20e3 || r >= 0x1f3fb && r <= 0x1f3ff
}

// take gives the longest start of text that fits in cells, and its width.
func take(text string, cells int) (head string, width int) {
	rest := text
	for rest != "" {
		_, w, after := next(rest)
		if width+w > cells {
			break
		}
		width, rest = width+w, after
	}
	return text[:len(text)-len(rest)], width
}

// Width is the number of cells that text takes.
func Width(text string) int {
	_, width := take(text, 2*len(text))
	return width
}

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// String is the text without its styles.
func (l Line) String() string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.Text)
	}
	return out.String()
}

// Split cuts the line after at most this many cells.
func (l Line) Split(cells int) (head, tail Line) {
	for i, span := range l {
		fits, width := take(span.Text, cells)
		if len(fits) < len(span.Text) {
			return append(l[:i:i], span.Style.Of(fits)), append(Line{span.Style.Of(span.Text[len(fits):])}, l[i+1:]...)
		}
		cells -= width
	}
	return l[:len(l):len(l)], nil
}

// Truncate cuts the line to a width and marks the cut.
func (l Line) Truncate(cells int) Line {
	if cells <= 0 {
		return nil
	}
	head, tail := l.Split(cells)
	if tail == nil {
		return head
	}
	head, _ = head.Split(cells - 1)
	return append(head, tail[0].Style.Of(ellipsis))
}

// Wrap breaks the line at spaces where it can, and indents the rows after the first.
func (l Line) Wrap(cells, indent int) []Line {
	if indent > cells/2 {
		indent = 0
	}
	var rows []Line
	var lead Line
	for room := max(cells, 2); ; room = max(cells-indent, 2) {
		head, tail := l.Split(room)
		if tail != nil {
			if word := lastBreak(head.String(), tail[0].Text); word > room/2 {
				head, tail = l.Split(word)
			}
		}
		if tail != nil && head.Width() == 0 {
			// One character can be wider than the row; it is drawn cut.
			_, width, _ := next(tail[0].Text)
			head, tail = l.Split(width)
		}
		rows = append(rows, append(lead[:len(lead):len(lead)], head...))
		if tail == nil {
			return rows
		}
		tail[0].Text = strings.TrimPrefix(tail[0].Text, " ")
		l, lead = tail, Line{Gap(indent)}
	}
}

// WrapTo is Wrap with at most this many rows, and marks the cut.
func (l Line) WrapTo(cells, indent, most int) []Line {
	rows := l.Truncate(cells*most+1).Wrap(cells, indent)
	if len(rows) > most {
		rows = rows[:most]
		last, _ := rows[most-1].Split(cells - 1)
		rows[most-1] = append(last, Muted.Of(ellipsis))
	}
	return rows
}

// lastBreak gives the width of the part of head after which a row can end, when
// next follows it. A number stays with its unit of time, as in "9 ms".
func lastBreak(head, next string) int {
	text := head + next[:min(len(next), len(" ms,"))]
	at := strings.LastIndexByte(text[:min(len(head)+1, len(text))], ' ')
	if at > 0 && unit.MatchString(text[at-1:]) {
		at = strings.LastIndexByte(text[:at], ' ')
	}
	return Width(head[:min(at+1, len(head))])
}

var unit = regexp.MustCompile(`^\d m?s\b`)

// Gap is blank space.
func Gap(cells int) Span { return Span{Text: strings.Repeat(" ", max(cells, 0))} }

// Join puts a separator between the lines that are not empty.
func Join(separator Span, lines ...Line) Line {
	var joined Line
	for _, line := range lines {
		if line.Width() == 0 {
			continue
		}
		if joined != nil {
			joined = append(joined, separator)
		}
		joined = append(joined, line...)
	}
	return joined
}

// Flow sets parts one after the other with a separator, and starts a new row
// rather than break a part that would fit on one.
func Flow(cells int, separator Span, parts ...Line) []Line {
	var rows []Line
	for _, part := range parts {
		switch last := len(rows) - 1; {
		case part.Width() == 0:
		case last >= 0 && rows[last].Width()+Width(separator.Text)+part.Width() <= cells:
			rows[last] = Join(separator, rows[last], part)
		default:
			rows = append(rows, part.Wrap(cells, 2)...)
		}
	}
	return rows
}
