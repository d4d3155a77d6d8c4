package widget

// Column is one column of a table. One of no width is left out.
type Column struct {
	Title string
	Width int
	// Right aligns numbers.
	Right bool
}

// Rest is the width of a last column, which runs to the edge of its pane.
const Rest = -1

// Columns lays out the rows of a table.
type Columns []Column

const gutter = 2

// Row aligns one cell for each column.
func (cs Columns) Row(cells ...Line) Line {
	row := make(Line, 0, 4*len(cs))
	for i, column := range cs {
		switch cell := cells[i]; {
		case column.Width == Rest:
			row = append(row, cell...)
		case column.Width == 0:
		case column.Right:
			cell = cell.Truncate(column.Width)
			row = append(append(append(row, Gap(column.Width-cell.Width())), cell...), Gap(gutter))
		default:
			cell = cell.Truncate(column.Width)
			row = append(append(row, cell...), Gap(column.Width-cell.Width()+gutter))
		}
	}
	return row
}

// Header is the row of titles.
func (cs Columns) Header() Line {
	titles := make([]Line, len(cs))
	for i, column := range cs {
		titles[i] = Line{Muted.Of(column.Title)}
		if column.Width > 0 {
			titles[i], _ = titles[i].Split(column.Width)
		}
	}
	return cs.Row(titles...)
}

// Fixed is the width of the columns before the one that takes the rest.
func (cs Columns) Fixed() int {
	width := 0
	for _, column := range cs {
		if column.Width > 0 {
			width += column.Width + gutter
		}
	}
	return width
}

// Widest is the width of the widest text among items, up to a limit.
func Widest[T any](items []T, limit int, text func(T) string) int {
	widest := 0
	for _, item := range items {
		widest = max(widest, Width(text(item)))
	}
	return max(min(widest, limit), 0)
}
