package record

import (
	"bytes"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// LevelOf gives the level that a line shows, be it text, JSON or logfmt; "" for none.
func (p *Parser) LevelOf(line []byte) logs.Level {
	if p.loose == nil {
		p.loose = &Format{clock: logs.NewClock(time.UTC, time.Now()), json: true}
	}
	var level logs.Level
	span := Span{Source: bytes.NewReader(line), Format: p.loose, End: int64(len(line)), Time: logs.NoTime}
	_, _ = p.Scan(span, func(r *Record) bool { // bytes in memory cannot fail to be read
		level = Level(r.Level)
		return false
	})
	return level
}

// Level gives the level of a rank.
func Level(rank uint8) logs.Level {
	if rank == 0 {
		return ""
	}
	return logs.Levels[rank-1]
}
