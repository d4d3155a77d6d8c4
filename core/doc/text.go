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

// Piece is harmless text in one tone.
type Piece struct {
	Tone Tone
	Text string
}

// Row is one line of a document that was laid out.
type Row []Piece

// Rows lays the document out. The last column of a table wraps at width, unless that is 0.
func (d *Doc) Rows(width int) []Row {
	var rows []Row
	for i, b := range d.blocks {
		if i > 0 && setApart(d.blocks[i-1], b) {
			rows = append(rows, nil)
		}
		rows = append(rows, b.rows(width)...)
	}
	return rows
}

// Text renders the document for reading in a terminal.
func (d *Doc) Text(term Terminal) string {
	var out strings.Builder
	for _, row := range d.Rows(term.Width) {
		for _, piece := range row {
			out.WriteString(term.Paint(piece.Tone, piece.Text))
		}
		out.WriteString("\n")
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

func (h heading) rows(int) []Row { return []Row{{{Strong, OneLine(h.words)}}} }

func (l line) rows(int) []Row { return []Row{{{l.tone, OneLine(l.words)}}} }

func (c code) rows(int) []Row {
	var rows []Row
	for text := range strings.SplitSeq(Lines(string(c)), "\n") {
		rows = append(rows, Row{{Plain, gutter + text}})
	}
	return rows
}

func (f facts) rows(int) []Row {
	width := 0
	for _, pair := range f {
		width = max(width, ansi.StringWidth(OneLine(pair[0])))
	}
	rows := make([]Row, len(f))
	for i, pair := range f {
		name := OneLine(pair[0])
		rows[i] = Row{{Faint, name}, {Plain, padding(name, width) + gutter + OneLine(pair[1])}}
	}
	return rows
}

func (t table) rows(width int) []Row {
	names, widths := make([]string, len(t.columns)), make([]int, len(t.columns))
	for c, column := range t.columns {
		names[c] = OneLine(column.Name)
		widths[c] = ansi.StringWidth(names[c])
		for _, cells := range t.cells {
			widths[c] = max(widths[c], ansi.StringWidth(cells[c]))
		}
	}
	header := ""
	for _, piece := range t.align(0, widths, names)[0] {
		header += piece.Text
	}
	rows := []Row{{{Faint, header}}}
	for _, cells := range t.cells {
		rows = append(rows, t.align(width, widths, cells)...)
	}
	return rows
}

// align lays out one row of the table, on several lines if its last cell wraps.
func (t table) align(width int, widths []int, cells []string) []Row {
	var rows []Row
	var row Row
	indent := 0
	for c, cell := range cells {
		column := t.columns[c]
		pad, tone, room := padding(cell, widths[c]), column.Tones[cell], width-indent
		switch {
		case column.Right:
			row = append(row, Piece{Plain, pad}, Piece{tone, cell}, Piece{Plain, gutter})
		case c == len(cells)-1 && room >= narrowestWrap:
			for i, part := range strings.Split(ansi.Wrap(cell, room, ""), "\n") {
				if i > 0 {
					rows, row = append(rows, row), Row{{Plain, padding("", indent)}}
				}
				row = append(row, Piece{tone, part})
			}
		default:
			row = append(row, Piece{tone, cell}, Piece{Plain, pad + gutter})
		}
		indent += widths[c] + len(gutter)
	}
	for len(row) > 0 && strings.TrimSpace(row[len(row)-1].Text) == "" {
		row = row[:len(row)-1]
	}
	return append(rows, row)
}

func padding(text string, width int) string {
	return strings.Repeat(" ", width-ansi.StringWidth(text))
}
