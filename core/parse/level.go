package parse

import (
	"bytes"
	"sync"

	"github.com/searchops-dev/searchops/core/logs"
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

// headerRank also knows the words that are a level only where one is expected.
func (words *levelWords) headerRank(text []byte) uint8 {
	if rank := words.rank(text); rank > 0 {
		return rank
	}
	switch string(text) {
	case "trce", "TRAC":
		return traceRank
	case "dbug", "DEBU", "DEBUG1", "DEBUG2":
		return debugRank
	case "LOG", "Note", "System", "SUCCESS", "NOTI", "DETAIL", "HINT", "STATEMENT", "CONTEXT":
		return infoRank
	case "fail", "ERRO", "FAILURE", "EROR":
		return errorRank
	case "FATA", "PANI":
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

func statusRank(status []byte) uint8 {
	switch {
	case len(status) != 3 || !every(status, isDigit) || status[0] < '1' || status[0] > '5':
		return 0
	case status[0] == '5':
		return errorRank
	default:
		return infoRank
	}
}

// infer takes the level from a message that shows one. A level word counts where
// it is set off as a label, and "error", "warning" and "fatal" as the first word too.
func (p *Parser) infer(r *Record) {
	text := r.Message[:min(len(r.Message), 256)]
	rank := p.labelRank(text)
	switch {
	case hasAnyPrefix(text, "panic: ", "fatal error: "):
		rank = fatalRank
	case rank > 0:
	case opensCrash(r.Message), opensTraceback(text), isHeadline(text), len(r.Stack) > 0:
		rank = errorRank
	case hasPrefix(text, "Completed "): // Rails
		rank = statusRank(text[10:tokenEnd(text, 10)])
	}
	if rank > 0 {
		r.Level = rank
		r.flags |= inferred
		p.textRoles |= 1 << levelRole
	}
}

func (p *Parser) labelRank(text []byte) uint8 {
	for at, count := 0, 0; at < len(text); count++ {
		at = runEnd(text, at, func(c byte) bool { return !isLetter(c) })
		end := runEnd(text, at, isLetter)
		w, before, after := text[at:end], peek(text, at-1), peek(text, end)
		at = end
		rank := p.words.rank(w)
		if rank == 0 {
			if after == ':' && len(w) > 9 && isException(w) {
				return errorRank
			} else if after == ':' && len(w) > 9 && hasSuffix(w, "Warning") {
				return warnRank
			}
			continue
		}
		if isName(before) || before == '/' || isName(after) && after != '.' || after == '=' || after == '.' && isAlnum(peek(text, end+1)) {
			continue // part of a name
		}
		grave := rank >= warnRank && len(w) > 3 && w[0]|0x20 != 'a' // not "err" or "alert"
		switch {
		case before == '=':
			if key := text[:end-len(w)-1]; hasSuffix(key, "level") || hasSuffix(key, "lvl") || hasSuffix(key, "severity") || string(key) == "at" {
				return rank
			}
		case before == '[' && after == ']', before == '<' && after == '>',
			every(w, isUpper) && count < 4 && (rank >= warnRank || count == 0 || after == ':'),
			count == 0 && (grave || after == ':' && w[0]|0x20 != 'c'),
			grave && after == ':':
			return rank
		}
	}
	return 0
}
