package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// partnerOf finds the field that completes the time in paths[index], or gives -1:
// the date of a time of day, or the nanoseconds of a count of seconds.
func partnerOf(paths []string, index int) int {
	name := normalName(paths[index])
	var wanted []string
	if stem, found := strings.CutSuffix(name, "time"); found {
		wanted = []string{stem + "date", stem + "day"}
	} else if stem, found := strings.CutSuffix(name, "epochsecond"); found {
		wanted = []string{stem + "nanoofsecond"}
	} else if stem, found := strings.CutSuffix(name, "seconds"); found {
		wanted = []string{stem + "nanos", stem + "nanoseconds"}
	}
	var normal [maxKey]byte
	return slices.IndexFunc(paths, func(path string) bool {
		return len(wanted) > 0 && slices.Contains(wanted, string(appendNormal(normal[:0], path)))
	})
}

// takeSplitTime reads a time that is spread over two fields.
func (p *Parser) takeSplitTime(r *Record, text, partner []byte) bool {
	if colon := digitsEnd(text, 0); colon <= 2 && ascii.At(text, colon) == ':' {
		if whole := r.keep(partner, space, text); p.takeTime(r, whole, word) {
			return true
		}
	}
	seconds, isEpoch := Epoch(text)
	nanos, err := strconv.ParseUint(string(partner), 10, 30)
	if !isEpoch || err != nil || seconds == logs.NoTime {
		return false
	}
	p.clock.Assumed = 0
	p.setTime(r, seconds+int64(nanos), text)
	return true
}
