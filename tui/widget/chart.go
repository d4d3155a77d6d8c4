package widget

import (
	"math"
	"slices"
	"strings"
)

var rising = [...]string{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

const flat = "_"

// Sparkline draws counts in exactly this many cells. Where there are none it
// draws a faint rule, so that one event never looks like no event.
func Sparkline(counts []int64, cells int, ink Style) Line {
	if len(counts) == 0 || cells <= 0 {
		return nil
	}
	heights := resample(counts, cells)
	most := slices.Max(heights)
	line := make(Line, cells)
	for i, height := range heights {
		line[i] = Border.Of(flat)
		if height > 0 {
			// Seven eighths at most keep the rows of a table apart.
			line[i] = ink.Of(rising[eighths(height, most, 7)])
		}
	}
	return line
}

// Bar draws a value as its share of most, in at most this many cells. It is not
// as high as its row, which keeps the bars of a table apart.
func Bar(value, most float64, cells int) string {
	length := eighths(value, most, 8*cells)
	if length > 0 && length < 4 {
		return "▏"
	}
	return strings.Repeat("▇", (length+4)/8)
}

// eighths scales a value to a length, and never rounds some to none.
func eighths(value, most float64, full int) int {
	if value <= 0 || most <= 0 || full <= 0 {
		return 0
	}
	return Clamp(int(math.Round(value/most*float64(full))), 1, full)
}

// resample gives each cell the mean of the buckets that it overlaps, weighted by
// the overlap, so that an even rate is drawn flat at any width.
func resample(counts []int64, cells int) []float64 {
	means := make([]float64, cells)
	n := len(counts)
	if n == 0 {
		return means
	}
	for c := range means {
		// In these units a bucket is `cells` long and a cell is n long.
		from, to := c*n, (c+1)*n
		for b := from / cells; b*cells < to; b++ {
			overlap := min(to, (b+1)*cells) - max(from, b*cells)
			means[c] += float64(counts[b]) * float64(overlap) / float64(n)
		}
	}
	return means
}

// barPitch is the width of a bar and the gap after it.
const barPitch = 3

// setApart is resample for bars with gaps between them.
func setApart(counts []int64, cells int) []float64 {
	heights := make([]float64, cells)
	for bar, mean := range resample(counts, (cells+1)/barPitch) {
		for c := range barPitch - 1 {
			heights[bar*barPitch+c] = mean
		}
	}
	return heights
}
