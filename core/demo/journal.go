package demo

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"time"
)

// instance is one replica of a service.
type instance struct {
	service, version string
	replica          int
}

// entry is one line of the logs. Only its stack holds anything that JSON escapes.
type entry struct {
	at time.Duration
	instance
	level, message, trace, stack string
}

// journal collects entries in any order.
type journal struct{ entries []entry }

func (j *journal) writeTo(w io.Writer) error {
	order := make([]*entry, len(j.entries))
	for i := range order {
		order[i] = &j.entries[i]
	}
	slices.SortStableFunc(order, func(a, b *entry) int { return cmp.Compare(a.at, b.at) })
	out := bufio.NewWriterSize(w, 64<<10)
	for _, e := range order {
		if _, err := out.Write(e.appendJSON(out.AvailableBuffer())); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (e *entry) appendJSON(b []byte) []byte {
	text := func(parts ...string) {
		for _, part := range parts {
			b = append(b, part...)
		}
	}
	text(`{"@timestamp":"`)
	b = start().Add(e.at).AppendFormat(b, "2006-01-02T15:04:05.000Z")
	text(`","log":{"level":"`, e.level, `"},"service":{"name":"`, e.service, `","version":"`, e.version,
		`"},"host":{"name":"`, e.service, "-", strconv.Itoa(e.replica), `"},"cloud":{"availability_zone":"eu-west-1`, "abc"[e.replica%3:][:1], `"}`)
	if e.trace != "" {
		text(`,"trace":{"id":"`, e.trace, `"}`)
	}
	text(`,"message":"`, e.message, `"`)
	if e.stack != "" {
		text(`,"error":{"stack_trace":`, strconv.Quote(e.stack), "}")
	}
	return append(b, "}\n"...)
}
