package parse

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"sync"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/stack"
)

// The levels as logs.Level.Rank gives them.
const (
	traceRank = iota + 1
	debugRank
	infoRank
	warnRank
	errorRank
	fatalRank
)

// levelWords finds the words of logs.Levels by length and initial.
type levelWords [16][32][]levelWord

type levelWord struct {
	text string
	rank uint8
}

var sharedLevelWords = sync.OnceValue(func() *levelWords {
	words := new(levelWords)
	for _, level := range logs.Levels {
		for _, w := range level.Words() {
			words[len(w)%16][w[0]%32] = append(words[len(w)%16][w[0]%32], levelWord{w, uint8(level.Rank())})
		}
	}
	return words
})

// rank reads a level word in any letter case, and gives 0 for other text.
func (words *levelWords) rank(text []byte) uint8 {
	if len(text) == 0 {
		return 0
	}
next:
	for _, w := range words[len(text)%16][text[0]%32] {
		if len(w.text) != len(text) {
			continue
		}
		for i, c := range text {
			if c|0x20 != w.text[i] {
				continue next
			}
		}
		return w.rank
	}
	return 0
}

// knownWords remembers the short words that were levels, by their bytes. A record's level is
// asked of every line, and this has no branch that depends on which level it is.
type knownWords [32]struct {
	word uint64
	rank uint8
}

func (known *knownWords) rank(words *levelWords, text []byte) uint8 {
	if len(text) == 0 || len(text) >= 8 || cap(text) < 8 {
		return words.headerRank(text)
	}
	word := binary.LittleEndian.Uint64(text[:8])&(1<<(8*len(text))-1) | uint64(len(text))<<56
	slot := &known[word*0x9E3779B97F4A7C15>>59]
	if slot.word != word {
		slot.word, slot.rank = word, words.headerRank(text)
	}
	return slot.rank
}

// headerRank also knows the words that are a level only where one is expected.
func (words *levelWords) headerRank(text []byte) uint8 {
	if rank := words.rank(text); rank > 0 {
		return rank
	}
	switch string(text) {
	case "trce", "TRAC":
		return traceRank
	case "dbug", "DBUG", "DEBU", "DEBUG1", "DEBUG2":
		return debugRank
	case "LOG", "Note", "System", "SUCCESS", "NOTI", "noti", "DETAIL", "HINT", "STATEMENT", "CONTEXT":
		return infoRank
	case "fail", "ERRO", "erro", "FAILURE", "EROR", "eror":
		return errorRank
	case "FATA", "PANI", "alrt", "emer":
		return fatalRank
	default:
		return 0
	}
}

// initialRank reads the one-letter levels of klog, Android and Ruby.
func initialRank(c byte) uint8 { return uint8(bytes.IndexByte([]byte("VDIWEF"), c) + 1) }

// capnslogRank reads the one-letter levels of etcd and other CoreOS programs.
func capnslogRank(c byte) uint8 {
	switch c {
	case 'N':
		return infoRank
	case 'C':
		return fatalRank
	default:
		return initialRank(c)
	}
}

// inferLevel takes the level from a message that shows one. A level word counts where
// it is set off as a label, and "error", "warning" and "fatal" as the first word too.
func (p *Parser) inferLevel(r *Record) {
	if r.form == bare && ascii.IsBlank(ascii.At(r.Message, 0)) && stack.IsFrame(r.Message) { // its words are names
		return
	}
	text := r.Message[:min(len(r.Message), 256)]
	rank := p.labelRank(text)
	switch {
	case ascii.HasAnyPrefix(text, "panic: ", "fatal error: ", "PHP Fatal error", "Fatal error: "):
		rank = fatalRank
	case rank > 0:
	case len(r.Stack) > 0, len(r.Error) > 0, !stack.IsOrdinary(text) && (stack.OpensCrash(firstLine(r.Message)) || stack.OpensTraceback(text) || stack.IsHeadline(text)):
		rank = errorRank
	case r.flags&headed == 0 && r.form == bare && stack.TellsOfCrash(text):
		rank = errorRank
	case ciscoRank(text) > 0:
		rank = ciscoRank(text)
	case ascii.HasPrefix(text, "Completed "): // Rails
		rank = statusRank(statusAt(text, len("Completed ")))
	}
	if rank > 0 {
		r.Level = rank
		r.flags |= inferred
		p.textRoles |= 1 << levelRole
	}
}

// ciscoRank reads the syslog level in "%LINK-3-UPDOWN: ".
func ciscoRank(text []byte) uint8 {
	at := bytes.IndexByte(text, '%') + 1
	if at == 0 || !ascii.IsUpper(ascii.At(text, at)) {
		return 0
	}
	end := nameChars.end(text, at)
	digit := at + bytes.LastIndexByte(text[at:end], '-') - 1
	if digit <= at || text[digit-1] != '-' || !ascii.IsDigit(text[digit]) || ascii.At(text, end) != ':' {
		return 0
	}
	return uint8(Syslog.Level(int64(text[digit] - '0')).Rank())
}

func (p *Parser) labelRank(text []byte) uint8 {
	for at, count := 0, 0; at < len(text); count++ {
		at = ascii.Skip(text, at, func(c byte) bool { return !ascii.IsLetter(c) })
		end := ascii.Skip(text, at, ascii.IsLetter)
		w, before, after := text[at:end], ascii.At(text, at-1), ascii.At(text, end)
		at = end
		rank := p.words.rank(w)
		if rank == 0 {
			if after == ':' && len(w) > 9 && stack.IsException(w) {
				return errorRank
			} else if after == ':' && len(w) > 9 && ascii.HasSuffix(w, "Warning") {
				return warnRank
			}
			continue
		}
		if isName(before) || before == '/' || isName(after) && after != '.' || after == '=' || after == '.' && ascii.IsAlnum(ascii.At(text, end+1)) {
			continue // part of a name
		}
		grave := rank >= warnRank && len(w) > 3 && w[0]|0x20 != 'a' // not "err" or "alert"
		switch {
		case before == '=':
			if key := text[:end-len(w)-1]; ascii.HasSuffix(key, "level") || ascii.HasSuffix(key, "lvl") || ascii.HasSuffix(key, "severity") || string(key) == "at" {
				return rank
			}
		case before == '[' && after == ']', before == '<' && after == '>',
			ascii.All(w, ascii.IsUpper) && count < 4 && (rank >= warnRank && w[0] != 'A' || count == 0 || after == ':' && w[0] != 'A'),
			count == 0 && (grave || after == ':' && w[0]|0x20 != 'c'),
			grave && after == ':':
			return rank
		}
	}
	return 0
}

// Level gives the level of a rank.
func Level(rank uint8) logs.Level {
	if rank == 0 {
		return ""
	}
	return logs.Levels[rank-1]
}

// takeLevel reads the value of a level field.
func (p *Parser) takeLevel(r *Record, d *definition, path string, text []byte) bool {
	rank := d.levelOf(text)
	if rank == 0 {
		rank = p.levelWords.rank(p.words, text)
	}
	if rank == 0 {
		var unsettled bool
		if rank, unsettled = p.scaled(path, text); unsettled {
			r.flags |= unsettledLevel
		}
	}
	if rank > 0 {
		r.Level, r.flags = rank, r.flags&^(unsettledLevel|inferred)
	}
	return rank > 0
}

// scaled reads a level that is no plain word.
func (p *Parser) scaled(path string, text []byte) (rank uint8, unsettled bool) {
	if p.survey != nil {
		p.survey.level(path, text)
	}
	for i := range p.levels {
		if known := &p.levels[i]; known.text == string(text) && known.path == path {
			return known.rank, known.unsettled
		}
	}
	number, err := strconv.ParseFloat(string(text), 64)
	scale := ScaleAmong(path, int64(number), p.format.levelNumbers[path])
	rank, unsettled = uint8(scale.Parse(string(text)).Rank()), err == nil && scale == Unsettled
	if len(p.levels) < maxKnownLevels {
		p.levels = append(p.levels, knownLevel{path, string(text), rank, unsettled})
	}
	return rank, unsettled
}

type knownLevel struct {
	path, text string
	rank       uint8
	unsettled  bool
}
