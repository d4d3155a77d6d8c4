package investigate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// startWords matches the lower-case templates of lines that programs log as they start.
var startWords = sync.OnceValue(func() *regexp.Regexp {
	const program = `(server|service|application|app|daemon|worker|master|process|engine)`
	return regexp.MustCompile(`\b(starting|started|booting|launching)( up)?( [\w.<>-]+){0,2}? (` + program + `\b|v?<version>|version\b|with pid|\(pid)` +
		`|^\S+ v?<version> (starting|booting|started)\b|\b(server|service|application|daemon) (is |has )?(starting|started|ready|running|up and running)\b` +
		`|\blistening( (on|at)\b|$)|\bready to accept\b|\bready for connections\b|\bstarted \S+ in \S+( seconds)? \((jvm|process) running|\bstartup complete`)
})

// stopWords does the same for the lines that programs log as they end.
var stopWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(shutting down|(normal|fast|smart|immediate|graceful|requested|starting) shutdown|received (signal )?sig(term|int))\b`)
})

var versionInText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[ =(/])v?(\d+\.\d+\.\d+(?:-[\w.]*\w)?)(?:$|[ ,;)])`)
})

// announcesStart reports whether a part is a line with which its service starts.
func announcesStart(p *part) bool {
	text := plainText(p, "start", "listening", "ready", "booting", "launching", "running")
	return text != "" && !stopWords().MatchString(text) &&
		(p.service != "" && strings.Contains(text+" ", "starting "+strings.ToLower(p.service)+" ") || startWords().MatchString(text))
}

func announcesStop(p *part) bool { return stopWords().MatchString(plainText(p, "shut", "sig")) }

// plainText is the lower-case template of a line that is neither a problem nor for debugging, if
// it holds one of some words. That spares most lines the regular expressions.
func plainText(p *part, words ...string) string {
	if p.level != "" && p.level != logs.Info {
		return ""
	}
	text := strings.ToLower(p.pattern.Template.String())
	if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
		return ""
	}
	return text
}

// start is one start of an instance.
type start struct {
	lines   []*logs.Line
	version string
}

func (s *start) at() time.Time { return instant(s.lines[0].Time) }

// findMarks looks for restarts and releases, and adds a change for each instance that starts again and again.
func (r *run) findMarks(ctx context.Context) (marks []Mark) {
	a := r.analysis
	starts := map[selection][]*start{}
	var instances []selection
	for _, line := range r.announcements(ctx, announcesStart) {
		of := selection{service: line.Service, instance: line.Instance}
		if starts[of] == nil {
			instances = append(instances, of)
		}
		starts[of] = withStartLine(starts[of], line)
	}
	for _, of := range instances {
		r.readVersions(ctx, starts[of])
		restarts, released := a.marksOf(of, starts[of])
		marks = append(marks, restarts...)
		if !released {
			a.findCrashLoop(of, starts[of], restarts)
		}
	}
	r.findDowntimes(ctx, starts)
	marks = append(marks, a.releasesInLines(marks)...)
	marks = slices.DeleteFunc(marks, func(m Mark) bool { return m.At.Before(a.window.From.Add(-markReach)) || !m.At.Before(a.window.To) })
	slices.SortStableFunc(marks, func(x, y Mark) int { return x.At.Compare(y.At) })
	return marks
}

// findDowntimes adds a minor change for each time that an instance said that it stops, until it next starts.
func (r *run) findDowntimes(ctx context.Context, starts map[selection][]*start) {
	a, down := r.analysis, map[selection]time.Time{}
	for _, line := range r.announcements(ctx, announcesStop) {
		of, stopped := selection{service: line.Service, instance: line.Instance}, instant(line.Time)
		if !a.window.Contains(stopped) || stopped.Before(down[of]) {
			continue
		}
		c := &change{kind: KindRestart, selection: of, minor: true, since: stopped, until: a.window.To, lines: []*logs.Line{line}, requests: map[string]bool{}}
		c.title = cmp.Or(of.instance, of.service, "The program") + " shut down"
		if next := slices.IndexFunc(starts[of], func(s *start) bool { return s.at().After(stopped) }); next >= 0 {
			c.until, c.Over = starts[of][next].at(), true
			c.title += ", and started again " + doc.Millis(millis(c.until.Sub(stopped))) + " later"
		}
		c.series, c.From, c.To, c.Count = a.series(a.curveOfLines(c.lines)), a.cellAt(stopped), a.cellAt(c.until)+1, 1
		if down[of] = c.until; c.until.Sub(stopped) > shortestMoment {
			a.keep(c)
		}
	}
}

// announcements lists the lines of some parts in both periods in time order, but for those of a request.
func (r *run) announcements(ctx context.Context, announces func(*part) bool) (lines []*logs.Line) {
	a, searches := r.analysis, 0
	for _, p := range a.parts {
		if p.total > maxEventsRead || !announces(p) {
			continue
		}
		if a.sample.Share(p.service) == 1 {
			lines = append(lines, a.linesOf(&p.selection)...)
		} else if searches++; searches <= maxFollowed {
			lines = append(lines, r.search(ctx, &p.selection, a.extentOf(p))...)
		}
	}
	lines = slices.DeleteFunc(lines, func(line *logs.Line) bool { return line.TraceID != "" || line.Route != "" })
	slices.SortStableFunc(lines, func(x, y *logs.Line) int { return cmp.Compare(x.Time, y.Time) })
	return lines
}

// extentOf is the time in which a part has events, leaving out a baseline that lies elsewhere.
func (a *analysis) extentOf(p *part) logs.Range {
	extent := p.counts.extent()
	if !a.joined {
		extent = cells{max(extent.from, a.window.from), max(extent.to, a.window.from+1)}
	}
	return a.rangeOf(extent)
}

// withStartLine adds a line to the last start, unless that has logged the same line a while ago.
func withStartLine(starts []*start, line *logs.Line) []*start {
	if len(starts) > 0 {
		last := starts[len(starts)-1]
		again := slices.ContainsFunc(last.lines, func(other *logs.Line) bool { return other.Pattern == line.Pattern })
		if passed := time.Duration(line.Time - last.lines[len(last.lines)-1].Time); passed <= time.Second || !again && passed <= longestLeadUp {
			last.lines = append(last.lines, line)
			return starts
		}
	}
	return append(starts, &start{lines: []*logs.Line{line}})
}

// readVersions takes each start's version from a field or else from its text.
func (r *run) readVersions(ctx context.Context, starts []*start) {
	if cell, _ := r.analysis.cellOf(starts[len(starts)-1].lines[0].Time); cell < r.analysis.earliest || len(starts) > maxEventsRead {
		return
	}
	for _, s := range starts {
		for _, event := range r.read(ctx, first(s.lines, fewestCells)) {
			if match := versionInText().FindStringSubmatch(event.Message); event.Version == "" && match != nil {
				event.Version = match[1]
			}
			s.version = cmp.Or(s.version, event.Version)
		}
	}
}

// marksOf leaves out a start with which the data begins, and reports whether most of the others were releases.
func (a *analysis) marksOf(of selection, starts []*start) (marks []Mark, released bool) {
	version, releases := "", 0
	for _, s := range starts {
		mark := Mark{Kind: MarkRestart, At: s.at(), Service: of.service, Instance: of.instance, To: s.version}
		if version != "" && s.version != "" && s.version != version {
			mark.Kind, mark.From = MarkRelease, version
			releases++
		}
		version = cmp.Or(s.version, version)
		if cell, _ := a.cellOf(s.lines[0].Time); s != starts[0] || cell >= a.earliest {
			marks = append(marks, mark)
		}
	}
	return marks, 2*releases >= len(marks)
}

// findCrashLoop adds a change if an instance starts far more often in the window than it did before.
func (a *analysis) findCrashLoop(of selection, starts []*start, restarts []Mark) {
	counts, lines := a.newCurve(), []*logs.Line{}
	for _, s := range starts[len(starts)-len(restarts):] {
		a.count(counts, s.lines[0].Time)
		if a.window.holds(s.lines[0].Time) {
			lines = append(lines, s.lines[0])
		}
	}
	if len(lines) < fewestRestarts {
		return
	}
	c := &change{kind: KindRestart, selection: of, series: a.series(counts), lines: lines, requests: map[string]bool{}}
	c.pattern, c.level, c.since, c.until = lines[0].Pattern, lines[0].Level, instant(lines[0].Time), a.window.To
	last := instant(lines[len(lines)-1].Time)
	c.Change = detect.Judge(c.series, detect.Up, a.window.cellOf(lines[0].Time), a.window.cellOf(last.UnixNano())+1)
	// What starts at a steady pace from the beginning is a job.
	if every := last.Sub(c.since).Seconds() / float64(len(lines)-1); c.Surprise == 0 || every*detect.Factor > a.clock.sum(cells{0, c.From}) {
		return
	}
	if c.Over {
		c.until = justAfter(last)
	}
	c.margin = c.Count
	c.title = fmt.Sprintf("%s started %d times", cmp.Or(of.instance, of.service, "The program"), len(lines))
	if of.instance != "" && of.instance != of.service {
		c.shared = []SharedField{a.shareOfInstance(c)}
	}
	a.keep(c)
}

// shareOfInstance states that all of a change lies in one instance, beside that instance's part in its service.
func (a *analysis) shareOfInstance(c *change) SharedField {
	all, own := len(a.lines[c.service]), len(a.linesOf(&selection{service: c.service, instance: c.instance}))
	return SharedField{Field: string(logs.RoleInstance), Value: c.instance, Share: 1, BackgroundShare: roundShare(float64(own) / float64(max(1, all)))}
}

// releasesInLines finds the versions that appear in a service's lines without a start that tells of them.
func (a *analysis) releasesInLines(known []Mark) (marks []Mark) {
	for _, service := range a.services() {
		seen, previous := map[string]bool{}, ""
		for _, line := range a.lines[service] {
			if line.Version == "" || seen[line.Version] {
				continue
			}
			told := slices.ContainsFunc(known, func(m Mark) bool { return m.Kind == MarkRelease && m.Service == service && m.To == line.Version })
			if cell, _ := a.cellOf(line.Time); previous != "" && cell >= a.earliest && !told {
				marks = append(marks, Mark{Kind: MarkRelease, At: instant(line.Time), Service: service, Instance: line.Instance, From: previous, To: line.Version})
			}
			if seen[line.Version], previous = true, line.Version; len(seen) > maxMarks {
				break // a field that counts something else
			}
		}
	}
	return marks
}

// markBefore picks the mark that came just before a lead in its service: a release if there
// was one, and else the last restart that is not part of the lead itself.
func markBefore(marks []Mark, head *change, since time.Time) *Mark {
	var before *Mark
	for i := range marks {
		mark := &marks[i]
		near := !mark.At.After(later(since, head.since).Add(shortestMoment)) && since.Sub(mark.At) <= markReach
		if mark.Service == head.service && near && (mark.Kind == MarkRelease || head.kind != KindRestart && (before == nil || before.Kind != MarkRelease)) {
			before = new(*mark)
		}
	}
	return before
}
