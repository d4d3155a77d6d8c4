package parse

import (
	"cmp"
	"io"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
)

// File is what is known of a file before it is read.
type File struct {
	// Name is its path without extension or rotation. Events that state no service or instance take them from it.
	Name    string
	Clock   Clock
	Formats *Formats
}

// Format is the habits of one file. The format of a line is decided by the line
// itself; the habits settle what a single line leaves ambiguous.
type Format struct {
	name string
	// service and instance are those of events that state none.
	service, instance []byte
	clock             Clock
	formats           *Formats
	// templates holds those that the sample followed. Other lines are guessed at, and tried
	// against all templates if that leaves doubt, unless undefined says that none will match.
	templates []*template
	undefined bool
	// blocks: one of them opens an event that takes all the lines up to the next.
	blocks bool
	// unsampled is set for documents and for the sample itself, of which no habits are known.
	unsampled bool
	// firstTime is the first time in the file, for a crash that stands before it.
	firstTime int64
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
	// relayed: the message of a record that states a level may still be a whole line with a header.
	relayed bool
	// endsLines: Docker's wrapper keeps the newline, so a record without one was split.
	endsLines bool
	// prefix is the kind of name that a tool has put before each line.
	prefix prefixKind
	// interleaved: lines name their writer, and may interrupt the events of another.
	interleaved bool
	// syslog: headers end with a host and a program, even where they lack its pid.
	syslog bool
	// namesLoggers: the single word before a colon or a dash is a logger.
	namesLoggers bool
	// bareLoggers: so is the word after the level, with only a space before the message.
	bareLoggers bool
	// vagueFields holds the vague names that play their role here; with trustsVague, all do.
	vagueFields []string
	trustsVague bool
	// wholeUnit is the unit of durations that state none, if they are all whole numbers, and otherwise fractionUnit may be.
	wholeUnit, fractionUnit time.Duration
	levelNumbers            map[string][]int64
}

// Name is the format that most of the file's first lines follow: one of Formats.Names.
func (f *Format) Name() string { return f.name }

// LearnFile finds the habits of a file from its first SampleBytes, and from any later change of W3C columns. length is asked only if the end of
// the file must show the order of its dates; if that does not either, the error is an AmbiguousDate.
func (p *Parser) LearnFile(sample io.ReaderAt, length func() int64, file File) (*Format, error) {
	trial := Format{
		clock: file.Clock, formats: file.Formats.orBuiltin(),
		unsampled: true, json: true, leveled: true, epochs: true, relayed: true, trustsVague: true,
	}
	trial.templates = w3cTemplates(sample, trial.formats)
	s := p.runSurvey(trial, sample, sampleLines)
	if trial.prefix = s.commonPrefix(); trial.prefix != noPrefix {
		s = p.runSurvey(trial, sample, sampleLines)
	}
	learned := s.habits(&trial)
	service, instance := namesOf(file.Name)
	learned.service, learned.instance = []byte(cmp.Or(s.services.only(s.lines), service)), []byte(cmp.Or(s.instances.only(s.lines), instance))
	if file.Clock.LacksOrder(s.times) && p.surveyor.lines.err == nil {
		end := length()
		if last := p.runSurvey(trial, io.NewSectionReader(sample, max(0, end-endBytes), min(end, endBytes)), endBytes).times; len(last) > 1 {
			s.times = append(s.times, last[1:]...) // the first may be half a time
		}
	}
	ambiguous := learned.clock.Learn(s.times)
	switch forced := trial.formats.forced; {
	case p.surveyor.lines.err != nil:
		return learned, p.surveyor.lines.err
	case ambiguous != nil:
		return nil, AmbiguousDate(ambiguous)
	case len(trial.formats.definitions) > 0 && forced != "" && s.lines > 0 && s.formats[forced] == 0:
		return nil, fault.Invalid("none of the first lines of %s is in the format %s", fault.Echo(file.Name), forced).
			WithHint("Leave out --input-format to have the format detected, or define your own as docs/formats.md describes.")
	}
	if s.formats[trial.formats.forced] > 0 {
		learned.name = trial.formats.forced
	}
	if clock := learned.clock; len(s.times) > 0 {
		if first, ok := clock.Parse(s.times[0]); ok {
			learned.firstTime = first
		}
	}
	return learned, nil
}

// AmbiguousDate is a time of a file in which nothing tells the day from the month.
type AmbiguousDate string

func (d AmbiguousDate) Error() string {
	return "the date in " + strconv.Quote(string(d)) + " can be read in two ways"
}
