package parse

import (
	"bytes"
	"slices"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/logs"
)

// Carries reports a message field in which a shipper puts an application's whole line.
func Carries(field string) bool { return slices.Contains(carriers, field) }

// Inside visits the event that a file would give for a record with only this
// message field, and with the stream that a container runtime adds, if any.
// A blank message may give none.
func (p *Parser) Inside(field, message, stream string, visit func(*Record)) {
	if message == "" {
		return
	}
	if p.loose == nil {
		p.loose = &Format{clock: NewClock(time.UTC, time.Now()), json: true}
	}
	var wrapper struct {
		Log     string `json:"log,omitempty"`
		Message string `json:"message,omitempty"`
		Stream  string `json:"stream,omitempty"`
	}
	if wrapper.Message = message; Carries(field) {
		wrapper.Log, wrapper.Message, wrapper.Stream = message, "", stream
	}
	line, _ := json.Marshal(wrapper) // strings always have an encoding
	span := Span{Source: bytes.NewReader(line), Format: p.loose, End: int64(len(line)), Time: logs.NoTime}
	_, _ = p.Scan(span, func(r *Record) bool { // bytes in memory cannot fail to be read
		visit(r)
		return false
	})
}

// Level gives the level of a rank.
func Level(rank uint8) logs.Level {
	if rank == 0 {
		return ""
	}
	return logs.Levels[rank-1]
}
