package widget

import (
	"github.com/searchops-dev/searchops/core/doc/glyph"
)

const flat = "_"

// Sparkline draws counts in exactly this many cells. Where there are none it
// draws a faint rule, so that one event never looks like no event.
func Sparkline(counts []int64, cells int, ink Style) Line {
	var line Line
	for _, block := range glyph.Sparkline(counts, cells) {
		if block == ' ' {
			line = append(line, Border.Of(flat))
		} else {
			line = append(line, ink.Of(string(block)))
		}
	}
	return line
}

// barPitch is the width of a bar and the gap after it.
const barPitch = 3

// setApart is glyph.Resample for bars with gaps between them.
func setApart(counts []float64, cells int) []float64 {
	heights := make([]float64, cells)
	for bar, mean := range glyph.Resample(counts, (cells+1)/barPitch) {
		for c := range barPitch - 1 {
			heights[bar*barPitch+c] = mean
		}
	}
	return heights
}
