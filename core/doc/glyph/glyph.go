// Package glyph says which characters a terminal may be given, and draws
// numbers as block characters. Reports and the console's widgets share it.
package glyph

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// Unsafe reports whether a terminal would act on a character instead of showing
// it: a control, a line break, or a mark that reorders text.
func Unsafe(r rune) bool {
	if r < 0x7f {
		return r < ' '
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Blocks holds a cell that is filled from below, by eighths.
var Blocks = [...]string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

// Sparkline draws counts in exactly this many cells. Only a cell with no event
// is blank. The tallest is seven eighths high, which keeps the rows of a table apart.
func Sparkline(counts []int64, cells int) string {
	if len(counts) == 0 || cells <= 0 {
		return ""
	}
	heights := Resample(counts, cells)
	most := slices.Max(heights)
	var out strings.Builder
	for _, height := range heights {
		out.WriteString(Blocks[Scale(height, most, 7)])
	}
	return out.String()
}

// Bar draws a value as its share of most, in at most this many cells. It is not
// as high as its row, which keeps the bars of a table apart.
func Bar(value, most float64, cells int) string {
	eighths := Scale(value, most, 8*cells)
	if eighths > 0 && eighths < 4 {
		return "▏"
	}
	return strings.Repeat("▇", (eighths+4)/8)
}

// Scale gives a value's share of most as a length up to full. It never rounds some to none.
func Scale(value, most float64, full int) int {
	if value <= 0 || most <= 0 || full <= 0 {
		return 0
	}
	return max(1, int(math.Round(min(value/most, 1)*float64(full))))
}

// Resample gives each cell the mean of the buckets that it overlaps, weighted by
// the overlap, so that an even rate is drawn flat at any width.
func Resample[N int64 | float64](buckets []N, cells int) []float64 {
	means := make([]float64, cells)
	n := len(buckets)
	if n == 0 {
		return means
	}
	for c := range means {
		// In these units a bucket is `cells` long and a cell is n long.
		from, to := c*n, (c+1)*n
		for b := from / cells; b*cells < to; b++ {
			overlap := min(to, (b+1)*cells) - max(from, b*cells)
			means[c] += float64(buckets[b]) * float64(overlap) / float64(n)
		}
	}
	return means
}
