package parse

import (
	"bytes"
	"io"
	"math/bits"
	"slices"
	"strconv"

	"github.com/searchops-dev/searchops/core/logs"
)

// Format is the habits of one file. The format of a line is decided by the line
// itself; the habits settle what a single line leaves ambiguous.
type Format struct {
	service []byte
	clock   Clock
	// timed: events have times, so a line without one takes the time before it.
	timed bool
	// multiline: events are text that opens with a time, so other lines continue
	// them. headed: that time is the application's own, not a runtime's stamp.
	multiline, headed bool
	// leveled: headers have a level, so it is worth looking past a plain word for it.
	leveled bool
	// epochs: a count of seconds among the first words is the time.
	epochs bool
	// json: lines are JSON records, so an object that does not parse is a broken record.
	json bool
	// endsLines: Docker's wrapper keeps the newline, so a record without one was split.
	endsLines bool
	// compose: lines start with "name | ".
	compose bool
	// interleaved: lines name their container, and may interrupt the events of another.
	interleaved bool
	// syslog: headers end with a host and a program, even where they lack its pid.
	syslog bool
	// namesLoggers: the single word before a colon or a dash is a logger.
	namesLoggers bool
	// bareLoggers: so is the word after the level, with only a space before the message.
	bareLoggers bool
	// ordinary has a bit for each vague name that is only an attribute here.
	ordinary     uint32
	levelNumbers map[string][]int64
}

// survey counts what the lines of a sample look like.
type survey struct {
	// lines leaves out those that can be part of a stack trace.
	lines, withTime, objects              int
	headed, stampedText, leveled, epochs  int
	composed, sourced, endedLines         int
	syslogged, withLogger, withBareLogger int
	loggers                               []string
	records                               int
	vague                                 [32]int
	times                                 [][]byte
	levelNumbers                          map[string][]int64
}

// Learn finds the habits of a file from its first SampleBytes. Events that name
// no service get the one given. length is asked only if the end of the file must
// show the order of its dates; if that does not either, the error is an AmbiguousDate.
func (p *Parser) Learn(sample io.ReaderAt, length func() int64, service string, clock Clock) (*Format, error) {
	f := &Format{service: []byte(service), clock: clock, json: true, leveled: true, epochs: true}
	s := p.take(f, sample, sampleLines)
	if 2*s.composed > s.lines {
		f = &Format{service: f.service, clock: clock, json: true, leveled: true, epochs: true, compose: true}
		s = p.take(f, sample, sampleLines)
	}
	texts := s.headed + s.stampedText
	learned := &Format{
		service: f.service, clock: clock, compose: f.compose, levelNumbers: s.levelNumbers,
		timed:        s.withTime > 0,
		multiline:    texts > 0 && 5*texts >= s.lines,
		headed:       s.headed > 0 && 5*s.headed >= s.lines,
		leveled:      2*s.leveled >= texts,
		json:         2*s.objects >= s.lines,
		epochs:       2*s.epochs > s.lines,
		bareLoggers:  s.withBareLogger >= 3 && 10*s.withBareLogger >= 9*s.leveled,
		interleaved:  s.sourced > 0,
		endsLines:    s.endedLines > 0,
		syslog:       s.syslogged > 0 && 3*s.syslogged >= texts,
		namesLoggers: 10*s.withLogger >= 8*max(texts, s.leveled) && (len(s.loggers) > 1 || len(s.loggers) == 1 && isLower(s.loggers[0][0])),
	}
	learned.json = learned.json || s.objects > 0 && !learned.multiline
	for bit, count := range s.vague {
		if 10*count < 7*s.records || count == 0 {
			learned.ordinary |= 1 << bit
		}
	}
	if clock.LacksOrder(s.times) && p.surveyor.lines.err == nil {
		end := length()
		if last := p.take(f, io.NewSectionReader(sample, max(0, end-endBytes), min(end, endBytes)), endBytes).times; len(last) > 1 {
			s.times = append(s.times, last[1:]...) // the first may be half a time
		}
	}
	if ambiguous := learned.clock.Learn(s.times); ambiguous != nil && p.surveyor.lines.err == nil {
		return nil, AmbiguousDate(ambiguous)
	}
	return learned, p.surveyor.lines.err
}

// AmbiguousDate is a time of a file in which nothing tells the day from the month.
type AmbiguousDate string

func (d AmbiguousDate) Error() string {
	return "the date in " + strconv.Quote(string(d)) + " can be read in two ways"
}

// take surveys a sample. The fields that it tries in a role do not count as used.
func (p *Parser) take(f *Format, sample io.ReaderAt, lines int) *survey {
	if p.surveyor == nil {
		p.surveyor = NewParser(p.profile)
	}
	p = p.surveyor
	s := &survey{levelNumbers: map[string][]int64{}}
	p.begin(f)
	p.survey = s
	p.lines.reset(sample, 0, SampleBytes, 32<<10)
	for r, count := &p.records[0], 0; count < lines && p.read(r); count++ {
		if r.Time != logs.NoTime {
			s.withTime++
		}
		if r.source != nil {
			s.sourced++
		}
		switch {
		case r.form == timed:
			s.headed++
		case r.form == broken, r.form == structured && r.body[0] == '{':
			s.objects++
		case r.form == bare && (continuesObject(r.body) || mayContinueTrace(r.body)):
			continue
		case r.flags&stamped != 0 && r.flags&owned != 0:
			s.stampedText++
		}
		if r.flags&owned != 0 && r.Level > 0 && r.flags&inferred == 0 {
			s.leveled++
		}
		s.lines++
	}
	return s
}

func (s *survey) structured(l *layer) {
	if l.shape.runtime {
		return
	}
	s.records++
	for _, pl := range l.shape.players {
		v := l.values[pl.index]
		text := l.text[v.start:v.end]
		dot := bytes.LastIndexByte(text, '.')
		if isClass := dot > 0 && isUpper(peek(text, dot+1)); pl.vague != 0 && (pl.role != serviceRole || !isClass) {
			s.vague[bits.TrailingZeros32(pl.vague)]++
		}
	}
}

func (s *survey) level(path string, text []byte) {
	if number, err := strconv.ParseInt(string(text), 10, 64); err == nil && !slices.Contains(s.levelNumbers[path], number) {
		s.levelNumbers[path] = append(s.levelNumbers[path], number)
	}
}

func (s *survey) logger(name []byte) {
	if s.withLogger++; len(s.loggers) < 2 && !slices.Contains(s.loggers, string(name)) {
		s.loggers = append(s.loggers, string(name))
	}
}
