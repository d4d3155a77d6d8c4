package core

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// A cursor is "search.from.to.position". It pins the window, which would slide
// between pages if it is relative, and it names its search, so that it is never
// applied to another one.

func searchID(in LogsInput) string {
	search := fmt.Sprintf("%q", append([]string{in.Index, in.Service, in.Level, in.Query, in.DQL, in.Pattern, in.Order}, in.Where...))
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(search))), 36)
}

func cursorAt(in LogsInput, window logs.Range, position string) string {
	parts := []string{searchID(in), "", "", position}
	for i, end := range []time.Time{window.From, window.To} {
		if !end.IsZero() {
			parts[1+i] = strconv.FormatInt(end.UnixNano(), 36)
		}
	}
	return strings.Join(parts, ".")
}

// resume gives the input its cursor's window, and returns the provider's position.
func resume(in *LogsInput) (string, error) {
	if in.Cursor == "" {
		return "", nil
	}
	refusal := fault.Invalid("the cursor does not belong to this search").
		WithHint("Pass nextCursor whole, with the filters and the order of the call that gave it, or start again without it.")
	parts := strings.SplitN(in.Cursor, ".", 4)
	if len(parts) < 4 || parts[0] != searchID(*in) {
		return "", refusal
	}
	var ends [2]time.Time
	for i, part := range parts[1:3] {
		if part == "" {
			continue
		}
		nanos, err := strconv.ParseInt(part, 36, 64)
		if err != nil {
			return "", refusal
		}
		ends[i] = time.Unix(0, nanos)
	}
	in.SetRange(logs.Range{From: ends[0], To: ends[1]})
	return parts[3], nil
}
