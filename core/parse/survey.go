package parse

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// survey counts what the lines of a sample look like.
type survey struct {
	// lines leaves out those that can be part of a stack trace.
	lines, withTime, objects, records    int
	headed, stampedText, leveled, epochs int
	written, endedLines, syslogged       int
	relayed                              int
	// counted is set once the current line is among the records.
	counted  bool
	prefixes [prefixKinds]int
	// loggers counts the words that stand where a logger would, and withBareLogger those that nothing sets off.
	loggers        tally
	withBareLogger int
	// formats counts the lines by the name of their format.
	formats, vague, services, instances tally
	templates                           []*template
	times                               [][]byte
	durations                           []float64
	// dated is a time with its year, in seconds, from inside a line whose own time has none.
	dated        int64
	levelNumbers map[string][]int64
}

type tally map[string]int

// only gives the one name that was counted, if that was on more than half of the lines.
func (t tally) only(lines int) string {
	if name := t.most(); len(t) == 1 && 2*t[name] >= lines {
		return name
	}
	return ""
}

func (t tally) most() (name string) {
	for _, other := range slices.Sorted(maps.Keys(t)) {
		if t[other] > t[name] {
			name = other
		}
	}
	return name
}

// runSurvey surveys a sample. The fields that it tries in a role do not count as used.
func (p *Parser) runSurvey(f Format, sample io.ReaderAt, lines int) *survey {
	if p.surveyor == nil {
		p.surveyor = NewParser(p.profile)
		p.surveyor.SetAside(p.sort)
	}
	p = p.surveyor
	s := &survey{levelNumbers: map[string][]int64{}, loggers: tally{}, formats: tally{}, vague: tally{}, services: tally{}, instances: tally{}}
	p.begin(&f)
	p.survey = s
	clear(p.gathered)
	p.lines.reset(sample, 0, SampleBytes, 32<<10)
	for r, count := &p.records[0], 0; count < lines && p.read(r); {
		if r.flags&taken == 0 {
			s.add(r)
		}
		if r.form != aside {
			count++
		}
	}
	return s
}

func (s *survey) add(r *Record) {
	s.counted = false
	if r.Time != logs.NoTime {
		s.withTime++
	}
	if len(r.writer.mark()) > 0 || r.form == structured && isShipped(&r.layers[0]) {
		s.written++
	}
	switch {
	case r.form == timed:
		s.headed++
	case r.form == broken, r.form == structured && r.body[0] == '{':
		s.objects++
	case r.form == bare && (continuesObject(r.body) || mayContinueTrace(r.body) || r.flags&stamped == 0 && s.inBlocks()):
		return
	case r.flags&stamped != 0 && r.flags&owned != 0:
		s.stampedText++
	}
	if r.flags&owned != 0 && r.Level > 0 && r.flags&inferred == 0 {
		s.leveled++
	}
	s.lines++
	if name := formatOf(r); name != "" {
		s.formats[name]++
	}
	if r.form == structured && r.Service != nil { // a line of text may come from any program, as in syslog
		s.services[string(r.Service)]++
	}
	if instance := r.statedInstance(); r.form == structured && instance != nil {
		s.instances[string(instance)]++
	}
}

func (s *survey) inBlocks() bool {
	return slices.ContainsFunc(s.templates, func(t *template) bool { return len(t.definition.blocks) > 0 })
}

// isShipped knows a record in which a shipper has put a line that it did not parse, and said whose it is.
func isShipped(l *layer) bool {
	sh := l.shape
	return len(sh.fields[messageRole]) > 0 && (sh.carrier || !sh.hasSure(levelRole)) &&
		len(sh.fields[instanceRole])+len(sh.fields[serviceRole])+len(sh.fields[streamRole]) > 0
}

// formatOf names the format of the application's own line.
func formatOf(r *Record) string {
	for i := r.depth - 1; i >= 0; i-- {
		if d := r.layers[i].shape.definition; d != nil {
			return d.file.Name
		}
	}
	switch {
	case r.form == structured && r.body[0] == '{':
		return jsonFormat
	case r.form == structured:
		return logfmtFormat
	case r.form == bare:
		return ""
	case r.form == timed && r.Service != nil && r.writer.service == nil:
		return syslogFormat
	default:
		return guessedFormat
	}
}

// habits draws the conclusions from a survey that was taken with a trial format.
func (s *survey) habits(trial *Format) *Format {
	texts := s.headed + s.stampedText
	f := &Format{
		name: cmp.Or(s.formats.most(), guessedFormat), clock: trial.clock, formats: trial.formats, prefix: trial.prefix,
		levelNumbers: s.levelNumbers, firstTime: logs.NoTime,
		timed:        s.withTime > 0,
		multiline:    texts > 0 && 5*texts >= s.lines,
		headed:       s.headed > 0 && 5*s.headed >= s.lines,
		leveled:      2*s.leveled >= texts,
		json:         2*s.objects >= s.lines,
		epochs:       2*s.epochs > s.lines,
		relayed:      s.relayed > 0,
		bareLoggers:  s.withBareLogger >= 3 && 10*s.withBareLogger >= 9*s.leveled,
		interleaved:  s.written > 0,
		endsLines:    s.endedLines > 0,
		syslog:       s.syslogged > 0 && 3*s.syslogged >= texts,
		namesLoggers: s.namesLoggers(max(texts, s.leveled)),
	}
	// Text with headers and no whole record has printed its objects over several lines.
	f.json = f.json && (s.records > 0 || !f.headed) || s.objects > 0 && !f.multiline
	f.blocks = s.inBlocks()
	if s.dated != 0 {
		f.clock.yearEnd = s.dated + 183*86400
	}
	f.undefined = len(s.templates) == 0 && s.lines >= sampleLines/2 && !f.interleaved && !f.syslog
	f.templates = slices.Clone(trial.templates)
	for _, t := range trial.formats.templates {
		if slices.ContainsFunc(s.templates, func(seen *template) bool { return seen.definition == t.definition }) {
			f.templates = append(f.templates, t)
		}
	}
	for path, count := range s.vague {
		if 10*count >= 7*s.records {
			f.vagueFields = append(f.vagueFields, path)
		}
	}
	f.learnDurationUnit(s.durations)
	return f
}

// namesLoggers reports whether nearly all lines have a word where a logger would stand, and at least
// half of those words are no capitalised word of prose, such as the "Timeout" of "Timeout: no answer".
func (s *survey) namesLoggers(lines int) bool {
	total, prose := 0, 0
	for name, count := range s.loggers {
		if total += count; ascii.IsUpper(name[0]) && isProse([]byte(name)) {
			prose++
		}
	}
	return 10*total >= 8*lines && 2*prose <= len(s.loggers) && (len(s.loggers) > 1 || len(s.loggers) == 1 && ascii.IsLower(s.loggers.most()[0]))
}

func (s *survey) matched(t *template) {
	if !slices.Contains(s.templates, t) {
		s.templates = append(s.templates, t)
	}
}

func (s *survey) structured(r *Record, l *layer) {
	if l.shape.runtime || l.shape.definition.isText() {
		return
	}
	if !s.counted { // a record inside a record is no second one
		s.records, s.counted = s.records+1, true
	}
	for role := range eagerRoles {
		for _, c := range l.shape.fields[role] {
			if c.vague && (role != serviceRole || !namesCode(r.bytesOf(l, c.index))) {
				s.vague[c.path]++
			}
		}
	}
	for _, c := range l.shape.fields[durationRole] {
		text := r.bytesOf(l, c.index)
		if number, end := numberAt(text, 0); c.unit == 0 && end > 0 && end == len(text) {
			s.durations = append(s.durations, number)
			break
		}
	}
}

// compareTimes looks for the year that syslog's header lacks in the time of the line that it relays. A later year is an expiry.
func (s *survey) compareTimes(r *Record, inner int64, assumed Assumption) {
	if s.dated != 0 || r.Time == logs.NoTime || r.assumed&AssumedYear == 0 || assumed&^(AssumedZone|AssumedSharedZone) != 0 {
		return
	}
	if days := time.Unix(0, r.Time).UTC().YearDay() - time.Unix(0, inner).UTC().YearDay(); max(days, -days) <= 2 && inner < r.Time+int64(72*time.Hour) {
		s.dated = inner / 1e9
	}
}

func (s *survey) level(path string, text []byte) {
	if number, err := strconv.ParseInt(string(text), 10, 64); err == nil && !slices.Contains(s.levelNumbers[path], number) {
		s.levelNumbers[path] = append(s.levelNumbers[path], number)
	}
}

func (s *survey) prefix(line []byte) {
	if w, _ := composeName(line); w.instance != nil {
		s.prefixes[composePrefix]++
	} else if w, _ := sternName(line); w.instance != nil {
		s.prefixes[sternPrefix]++
	}
}

// commonPrefix gives the kind of name that most lines start with.
func (s *survey) commonPrefix() prefixKind {
	for kind, count := range s.prefixes {
		if 2*count > s.lines {
			return prefixKind(kind)
		}
	}
	return noPrefix
}
