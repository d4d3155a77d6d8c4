package doc

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/searchops-dev/searchops/core/doc/glyph"
)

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

// Compact writes a count in at most four cells, such as "1.2k".
func Compact(n int64) string {
	value, prefix := humanize.ComputeSI(float64(n))
	if value < 10 {
		return humanize.FtoaWithDigits(value, 1) + prefix
	}
	return humanize.FtoaWithDigits(value, 0) + prefix
}

// Factor writes how many times as large something is, such as "×8.5" or "×120".
func Factor(times float64) string {
	if times >= 10 {
		return fmt.Sprintf("×%.0f", times)
	}
	return fmt.Sprintf("×%.2g", times)
}

// Millis writes a duration in milliseconds for a sentence: "0.42 ms", "9 ms", "1.3 s" or "2m5s".
func Millis(ms float64) string {
	switch size := math.Abs(ms); {
	case size < 0.005:
		return "0 ms"
	case size < 1:
		return humanize.Ftoa(math.Round(ms*100)/100) + " ms"
	case size < 10:
		return humanize.Ftoa(math.Round(ms*10)/10) + " ms"
	case size < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	case size < 59_950:
		return fmt.Sprintf("%.1f s", ms/1000)
	}
	return time.Duration(ms * float64(time.Millisecond)).Round(time.Second).String()
}

// Duration is Millis without the space, for a column.
func Duration(d time.Duration) string {
	return strings.ReplaceAll(Millis(float64(d)/float64(time.Millisecond)), " ", "")
}

// Sparkline draws counts in at most width cells. Only a cell with no event is blank.
func Sparkline(counts []int64, width int) string {
	return glyph.Sparkline(counts, min(width, len(counts)))
}
