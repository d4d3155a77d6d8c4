package doc

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Terminal describes where text goes. The zero value is a pipe or a file.
type Terminal struct {
	// Width is the number of cells at which the last column of a table wraps; 0 for none.
	Width int
	Color bool
}

const (
	gutter = "  "
	// narrowestWrap is the least room in which wrapping a last column beats overflowing.
	narrowestWrap = 30
)

// Text renders the document for reading in a terminal.
func (d *Doc) Text(term Terminal) string {
	var out strings.Builder
	for i, b := range d.blocks {
		if i > 0 && setApart(d.blocks[i-1], b) {
			out.WriteString("\n")
		}
		out.WriteString(b.text(term))
	}
	return out.String()
}

func setApart(before, after block) bool {
	switch after.(type) {
	case heading:
		return true
	case table:
		_, headed := before.(heading)
		return !headed
	}
	_, tabled := before.(table)
	return tabled
}

// Paint gives harmless text its tone.
func (term Terminal) Paint(tone Tone, text string) string {
	if !term.Color || tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + "\x1b[0m"
}

func (h heading) text(term Terminal) string { return term.Paint(Strong, OneLine(h.words)) + "\n" }

func (l line) text(term Terminal) string { return term.Paint(l.tone, OneLine(l.words)) + "\n" }

func (c code) text(Terminal) string {
	return gutter + strings.ReplaceAll(Lines(string(c)), "\n", "\n"+gutter) + "\n"
}

func (f facts) text(term Terminal) string {
	width := 0
	for _, pair := range f {
		width = max(width, ansi.StringWidth(OneLine(pair[0])))
	}
	var out strings.Builder
	for _, pair := range f {
		name := OneLine(pair[0])
		out.WriteString(term.Paint(Faint, name) + padding(name, width) + gutter + OneLine(pair[1]) + "\n")
	}
	return out.String()
}

func (t table) text(term Terminal) string {
	names, widths := make([]string, len(t.columns)), make([]int, len(t.columns))
	for c, column := range t.columns {
		names[c] = OneLine(column.Name)
		widths[c] = ansi.StringWidth(names[c])
		for _, row := range t.rows {
			widths[c] = max(widths[c], ansi.StringWidth(row[c]))
		}
	}
	var out strings.Builder
	out.WriteString(term.Paint(Faint, t.row(Terminal{}, widths, names)) + "\n")
	for _, row := range t.rows {
		out.WriteString(t.row(term, widths, row) + "\n")
	}
	return out.String()
}

func (t table) row(term Terminal, widths []int, cells []string) string {
	var out strings.Builder
	indent := 0
	for c, cell := range cells {
		column := t.columns[c]
		pad, painted := padding(cell, widths[c]), term.Paint(column.Tones[cell], cell)
		room := term.Width - indent
		switch {
		case column.Right:
			out.WriteString(pad + painted + gutter)
		case c == len(cells)-1 && room >= narrowestWrap:
			out.WriteString(strings.ReplaceAll(ansi.Wrap(painted, room, ""), "\n", "\n"+strings.Repeat(" ", indent)))
		default:
			out.WriteString(painted + pad + gutter)
		}
		indent += widths[c] + len(gutter)
	}
	return strings.TrimRight(out.String(), " ")
}

func padding(text string, width int) string {
	return strings.Repeat(" ", width-ansi.StringWidth(text))
}
