package parse

import (
	"bytes"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// Documents reads the documents of a cluster as a file's records are read, for one goroutine.
type Documents struct {
	parser *Parser
	// spare holds records to use again.
	spare []*Record
}

// NewDocuments returns a reader for which the bound fields play their roles. One that a
// profile names is the only field for its role; a detected one is only tried first.
// Times without a zone are read in zone, or in UTC if that is nil.
func NewDocuments(bound logs.Bindings, zone *time.Location, formats *Formats) *Documents {
	named, preferred := logs.Profile{}, logs.Profile{}
	for role, binding := range bound {
		switch binding.Origin {
		case logs.FromProfile:
			named[role] = binding.Name
		case logs.Detected:
			preferred[role] = binding.Name
		case logs.ByConvention: // the mapping does not have it
		}
	}
	if zone == nil {
		zone = time.UTC
	}
	p := NewParser(named)
	p.preferred = preferred
	p.begin(&Format{clock: NewClock(zone, time.Now()), formats: formats, json: true, unsampled: true, relayed: true, leveled: true, interleaved: true})
	return &Documents{parser: p}
}

// Parse reads a document's _source. The record is valid until the next call, and
// while source is unchanged.
func (d *Documents) Parse(source []byte) *Record {
	r := &d.parser.records[0]
	d.read(r, source)
	d.parser.finish(r)
	return r
}

func (d *Documents) read(r *Record, source []byte) {
	if source = bytes.TrimSpace(source); len(source) <= len("{}") {
		r.reset(d.parser, nil)
		return
	}
	if d.parser.unwrap(r, source, 0); r.flags&carried != 0 {
		if r.Message = nil; len(trimLine(r.body)) > 0 {
			d.parser.parseBody(r)
		}
	}
}

// openEvent is an event that later documents may continue.
type openEvent struct {
	record  *Record
	tail    ending
	members []int
}

// Join reads documents that are in time order, and visits one record for each event: the
// lines of a stack trace that one stream of one instance wrote, each within TraceGap of
// the last, become one. members holds their indices, the event's first line first. Events
// are visited as they end, which is not quite the order in which they began.
// times, unless nil, gives each document's time in place of its own.
func (d *Documents) Join(sources [][]byte, times []int64, visit func(r *Record, members []int)) {
	p := d.parser
	var open []*openEvent
	end := func(i int) {
		p.finish(open[i].record)
		visit(open[i].record, open[i].members)
		d.spare, open = append(d.spare, open[i].record), slices.Delete(open, i, i+1)
	}
	for i, source := range sources {
		r := d.newRecord()
		if d.read(r, source); times != nil {
			r.Time = times[i]
		}
		if p.upcoming = nil; i+1 < len(sources) {
			p.upcoming = sources[i+1]
		}
		at := slices.IndexFunc(open, func(e *openEvent) bool { return e.record.writer.equals(&r.writer) })
		if at >= 0 {
			e, blank := open[at], len(trimLine(r.afterHeader)) == 0 && r.flags&repeating == 0
			if blank && e.tail.inTrace || !blank && p.join(e.record, r, &e.tail) {
				e.members, d.spare = append(e.members, i), append(d.spare, r)
				continue
			}
			end(at)
		} else if len(open) == maxOpenEvents {
			end(0)
		}
		open = append(open, &openEvent{record: r, tail: ending{time: r.Time}, members: []int{i}})
	}
	for len(open) > 0 {
		end(0)
	}
}

func (d *Documents) newRecord() *Record {
	if len(d.spare) == 0 {
		return new(Record)
	}
	r := d.spare[len(d.spare)-1]
	d.spare = d.spare[:len(d.spare)-1]
	return r
}
