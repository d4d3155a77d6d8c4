package widget

// Rect is an area of the screen in cells. Cutting never makes a side negative,
// so a layout holds at any size.
type Rect struct{ X, Y, W, H int }

// Empty reports whether the area has no cell.
func (r Rect) Empty() bool { return r.W <= 0 || r.H <= 0 }

// Contains reports whether a cell lies in the area.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// CutTop removes up to n rows from the top and returns them.
func (r *Rect) CutTop(n int) Rect {
	n = Clamp(n, 0, r.H)
	cut := Rect{r.X, r.Y, r.W, n}
	r.Y, r.H = r.Y+n, r.H-n
	return cut
}

// CutBottom removes up to n rows from the bottom and returns them.
func (r *Rect) CutBottom(n int) Rect {
	n = Clamp(n, 0, r.H)
	r.H -= n
	return Rect{r.X, r.Y + r.H, r.W, n}
}

// CutLeft removes up to n columns from the left and returns them.
func (r *Rect) CutLeft(n int) Rect {
	n = Clamp(n, 0, r.W)
	cut := Rect{r.X, r.Y, n, r.H}
	r.X, r.W = r.X+n, r.W-n
	return cut
}

// CutRight removes up to n columns from the right and returns them.
func (r *Rect) CutRight(n int) Rect {
	n = Clamp(n, 0, r.W)
	r.W -= n
	return Rect{r.X + r.W, r.Y, n, r.H}
}

// Inset leaves out x columns on either side and y rows above and below.
func (r Rect) Inset(x, y int) Rect {
	return Rect{r.X + x, r.Y + y, max(r.W-2*x, 0), max(r.H-2*y, 0)}
}

// Row is row i of the area, or an empty area if it has none.
func (r Rect) Row(i int) Rect {
	if i < 0 || i >= r.H {
		return Rect{}
	}
	return Rect{r.X, r.Y + i, r.W, 1}
}

// Center is an area of at most this size in the middle.
func (r Rect) Center(w, h int) Rect {
	w, h = min(w, r.W), min(h, r.H)
	return Rect{r.X + (r.W-w)/2, r.Y + (r.H-h)/2, w, h}
}

// Clamp holds n between low and high; low wins when they cross.
func Clamp(n, low, high int) int { return max(low, min(n, high)) }
