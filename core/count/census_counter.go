package count

import (
	"context"
	"encoding/binary"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// counter is one worker's part of countWhileMining.
type counter struct {
	censusScope
	shared *Counted
	stop   context.CancelCauseFunc
	// unprofiled is set once the allowance for profiles has run out.
	unprofiled bool

	patterns, background miner
	// below holds the events below the level, whether or not they are mined too.
	below    group
	services map[string]*knownService
	// recent spares most looks into services.
	recent  [1024]*knownService
	scanned int64
	// fetched keeps the compiler from dropping the reads with which countMined warms the cache.
	fetched int64
}

// knownService is what a counter has for a service. below and fed are made when they are first needed.
type knownService struct {
	name string
	// ends holds the first and the last eight bytes of the name.
	ends  [2]uint64
	below *serviceCount
	fed   *fedService
}

// miner counts events by pattern, a batch at a time.
type miner struct {
	*pattern.Miner[group]
	count func([]pattern.Added[group])
	// merged is the bytes of the groups that it has merged. After countsWith, that is all of them.
	merged weight

	// The first waiting events have their texts in text.
	waiting int
	events  [minedBatch]event
	texts   [minedBatch][]byte
	text    []byte
}

const minedBatch = 64

// event is what a counter needs of a record, but for its text.
type event struct {
	line
	service *knownService
	level   uint8
	in      sides
}

func newCounter(scope censusScope, shared *Counted, stop context.CancelCauseFunc) *counter {
	c := &counter{censusScope: scope, shared: shared, stop: stop, services: map[string]*knownService{}}
	for _, m := range []*miner{&c.patterns, &c.background} {
		m.Miner = pattern.NewMiner(m.merged.merge)
		m.count = func(added []pattern.Added[group]) { c.countMined(added, &m.events, m == &c.patterns) }
	}
	return c
}

func (c *counter) Add(r *parse.Record, input int32) {
	in, counted := c.place(r)
	if !counted {
		return
	}
	c.scanned++
	service := c.serviceOf(r.Service)
	if !c.minesBelow && r.Level < c.level {
		if c.countBelow(service, r.Level, r.Time, in); in.window {
			if hash := eventHash(r); service.below.sample.admits(hash) {
				c.profile(service.below, hashedRefOf(r, input, hash))
			}
		}
		return
	}
	side := 0
	if r.Level < c.level { // compiled without a branch, which would often be guessed wrong
		side = 1
	}
	m := [...]*miner{&c.patterns, &c.background}[side]
	e := &m.events[m.waiting]
	e.at.set(r, input)
	e.at.hash, e.service, e.level, e.in = eventHash(r), service, r.Level, in
	if c.feed != nil {
		if e.trace = traceOf(r); service.fed == nil {
			service.fed = c.feed.service(r.Service)
		}
	}
	start := len(m.text)
	m.text = append(m.text, r.Text()...)
	m.texts[m.waiting] = m.text[start:]
	if m.waiting++; m.waiting == minedBatch || len(m.text) > minedBatch<<10 {
		m.flush()
	}
}

func (m *miner) flush() {
	m.AddAll(m.texts[:m.waiting], m.count)
	m.waiting, m.text = 0, m.text[:0]
}

func (c *counter) countMined(added []pattern.Added[group], events *[minedBatch]event, described bool) {
	var sum int64
	for _, a := range added { // as in AddAll, reading the counts first lets the waits for memory overlap
		if s := a.Value.last; s != nil {
			sum += int64(s.tag) + int64(s.sample.above) + s.firstLevel[0].Window.Series.Start
		}
	}
	for _, a := range added {
		if s := a.Value.last; s != nil {
			if counts := s.firstLevel[0].Window.Series.Counts; len(counts) > 0 {
				sum += int64(counts[len(counts)-1])
			}
		}
	}
	c.fetched = sum
	for _, a := range added {
		e := &events[a.Index]
		s := a.Value.service(e.service.name)
		c.spend(s.count(e.level, e.at.Time, e.in))
		sampled := s
		if !described {
			c.countBelow(e.service, e.level, e.at.Time, e.in)
			sampled = e.service.below
		} else if e.in.window && (e.at.Time <= s.first.Time || s.first.Time == logs.NoTime || s.first.Length == 0) {
			s.offerFirst(e.at)
		}
		if e.in.window && sampled.sample.admits(e.at.hash) {
			c.profile(sampled, e.at)
		}
		if c.feed == nil {
			continue
		}
		if s.tag == 0 {
			s.tag = a.Value.tag(&c.shared.tags)
		}
		e.tag = s.tag
		c.feed.add(e.service.fed, &e.line)
	}
}

func (c *counter) countBelow(service *knownService, level uint8, at int64, in sides) {
	if service.below == nil {
		service.below = c.below.service(service.name)
	}
	c.spend(service.below.count(level, at, in))
}

// spend takes bytes from the allowance for tallies.
func (c *counter) spend(grown int) {
	if grown > 0 && c.shared.tallies.Add(-int64(grown)) < 0 {
		c.stop(errTooVaried)
	}
}

// profile offers an event to a sample, while the allowance for those lasts.
func (c *counter) profile(s *serviceCount, at Ref) {
	if room := cap(s.sample.refs); !c.unprofiled {
		if s.sample.offer(at); cap(s.sample.refs) > room {
			c.unprofiled = c.shared.profiles.Add(int64(room-cap(s.sample.refs))*refBytes) <= 0
		}
	}
}

func (c *counter) serviceOf(name []byte) *knownService {
	first, last := endsOf(name)
	slot := &c.recent[mix(first, last)>>54]
	if s := *slot; s != nil && s.ends[0] == first && s.ends[1] == last && len(s.name) == len(name) && (len(name) <= 16 || s.name == string(name)) {
		return s
	}
	if *slot = c.services[string(name)]; *slot == nil {
		*slot = &knownService{name: string(name), ends: [2]uint64{first, last}}
		c.services[(*slot).name] = *slot
	}
	return *slot
}

var firstBytes = [...]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// endsOf gives the first and the last eight bytes of a name, with zeros after a shorter one.
func endsOf(name []byte) (first, last uint64) {
	if cap(name) < 8 {
		name = append(make([]byte, 0, 8), name...)
	}
	mask := firstBytes[min(uint(len(name)), 8)]
	at := max(0, len(name)-8)
	return binary.LittleEndian.Uint64(name[:8]) & mask, binary.LittleEndian.Uint64(name[at:at+8]) & mask
}
