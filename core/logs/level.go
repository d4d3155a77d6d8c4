package logs

import (
	"slices"
	"strings"
)

// Level is a severity on the one scale that every source's own scale maps to.
// The empty Level means that the event states none.
type Level string

// The levels, mildest first.
const (
	Trace Level = "trace"
	Debug Level = "debug"
	Info  Level = "info"
	Warn  Level = "warn"
	Error Level = "error"
	Fatal Level = "fatal"
)

// Levels lists every level, mildest first.
var Levels = []Level{Trace, Debug, Info, Warn, Error, Fatal}

// Rank orders levels: 0 for none, then 1 for Trace up to 6 for Fatal.
func (l Level) Rank() int { return slices.Index(Levels, l) + 1 }

var levelWords = map[Level][]string{
	Trace: {"trace", "trc", "verbose", "vrb", "finest", "finer"},
	Debug: {"debug", "dbg", "fine"},
	Info:  {"info", "inf", "information", "informational", "notice", "config"},
	Warn:  {"warn", "warning", "wrn"},
	Error: {"error", "err", "severe", "dpanic"},
	Fatal: {"fatal", "ftl", "critical", "crit", "alert", "emerg", "emergency", "panic"},
}

// Words lists the lower-case spellings of the level.
func (l Level) Words() []string { return levelWords[l] }

// ParseLevel reads a level word in any letter case, and gives "" for any other text.
func ParseLevel(word string) Level {
	for _, level := range Levels {
		if slices.ContainsFunc(levelWords[level], func(w string) bool { return strings.EqualFold(w, word) }) {
			return level
		}
	}
	return ""
}
