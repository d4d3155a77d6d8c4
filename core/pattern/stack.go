package pattern

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/stack"
)

// trace holds the pieces of a stack trace that decide its pattern. Each is a
// part of the message.
type trace struct {
	// exception is the line of the one that was logged, and cause that of the deepest one behind it.
	exception, cause []byte
	// frames are innermost first.
	frames [topFrames][]byte
	count  int
	// unnamed counts the frames whose function is not known.
	unnamed int
	// innermostLast is Python's order: the frames lead up to their exception.
	innermostLast bool
	// closed is set once the frames of an exception have ended.
	closed bool
}

// appendDigest reduces a stack trace to what tells it from others, the most
// telling first: its opening line, its exception, its deepest cause and its top
// frames. Files and line numbers are left out, so a new release keeps its patterns.
func appendDigest(dst, message []byte) (digest []byte, isTrace bool) {
	first, rest, multiline := bytes.Cut(message, []byte("\n"))
	if !multiline {
		return dst, false
	}
	first = trimBlanks(first)
	var t trace
	t.addFrame(first, nil)
	opening, previous := openingOf(first, rest), first
	for line := range bytes.Lines(rest) {
		line = line[:skipBack(line, len(line), blank)]
		if !t.addFrame(line, previous) {
			t.addException(line)
		}
		previous = line
	}
	if t.count == 0 && t.unnamed < 2 {
		return dst, false
	}
	if t.cause != nil {
		t.exception = firstClause(t.exception)
	}
	if bytes.HasSuffix(t.exception, opening) {
		opening = nil // it is only the exception's message
	}
	if len(opening)+len(t.exception)+len(t.cause) == 0 && stack.Function(first, nil) == nil {
		opening = first
	}
	for _, line := range [...][]byte{opening, t.exception, t.cause} {
		// A logger often repeats the exception in its own message.
		if !bytes.Contains(dst, line) {
			dst = appendChain(dst, line)
		}
	}
	for _, frame := range t.frames[:t.count] {
		dst = appendLine(dst, firstWords(frame, maxTraceWords))
	}
	return dst, true
}

// openingOf gives what the first line of a trace says besides where it happened.
func openingOf(first, rest []byte) []byte {
	second, _, _ := bytes.Cut(rest, []byte("\n"))
	if at := bytes.LastIndex(first, []byte("Traceback (")); at >= 0 && stack.OpensTraceback(first[at:]) {
		return trimBlanks(first[:at])
	}
	if ascii.HasSuffix(first[:ascii.NextBlank(first, 0)], ":in") { // Ruby: app.rb:7:in 'pay': no card (RuntimeError)
		_, said, _ := bytes.Cut(first, []byte("': "))
		return trimBlanks(said)
	}
	isGoCall := ascii.NextBlank(first, 0) == len(first) && !stack.IsHeadline(first) && bytes.Contains(second, []byte(".go:")) && stack.IsFrame(second)
	if isGoCall || stack.IsFrame(first) || stack.Function(first, nil) != nil || stack.OpensNodeCrash(first) || opensGoroutine(first) {
		return nil
	}
	return first
}

func opensGoroutine(line []byte) bool {
	return ascii.HasPrefix(line, "goroutine ") && stack.Continues(line)
}

// addFrame reports whether the line is a frame. It keeps the innermost ones of
// the exception that was logged, which Python prints last and the others first.
func (t *trace) addFrame(line, previous []byte) bool {
	function := stack.Function(line, previous)
	switch {
	case function == nil && stack.IsFrame(line):
		t.unnamed++
	case function == nil:
		return false
	case ascii.HasPrefix(trimBlanks(line), `File "`):
		if t.closed || !t.innermostLast {
			t.count, t.closed, t.innermostLast = 0, false, true
		}
		copy(t.frames[1:], t.frames[:])
		t.frames[0], t.count = function, min(t.count+1, topFrames)
	case !t.closed && t.count < topFrames:
		t.frames[t.count] = function
		t.count++
	}
	return true
}

// addException notes the exception or the cause that a line announces.
func (t *trace) addException(line []byte) {
	text := trimBlanks(line)
	switch {
	case t.innermostLast:
		if end := stack.NameEnd(line); !t.closed && end > 0 && (end == len(line) || line[end] == ':') {
			if t.cause == nil && !bytes.Equal(t.exception, line) {
				t.cause = t.exception
			}
			t.exception, t.closed = line, true
		}
	case ascii.HasPrefix(line, "Caused by: "), ascii.HasPrefix(text, "[cause]: "):
		t.cause, t.closed = text, t.count > 0
	case ascii.HasPrefix(text, "---> "): // .NET's inner exception
		t.cause = trimBlanks(text[len("---> "):])
	case opensGoroutine(line):
		t.closed = t.count > 0
	case t.count == 0 && t.exception == nil && announcesException(text):
		t.exception = text
	}
}

func announcesException(line []byte) bool {
	name := line[:stack.NameEnd(line)]
	qualified := bytes.Count(name, []byte(".")) >= 2 && (len(name) == len(line) || line[len(name)] == ':')
	return qualified || stack.IsException(name) || ascii.HasAnyPrefix(line, "panic: ", "fatal error: ")
}

// firstClause gives an exception with the start of its message. The rest
// usually repeats the cause.
func firstClause(line []byte) []byte {
	start := min(len(line), stack.NameEnd(line)+len(": "))
	for _, stop := range [...]string{": ", "; ", " ---> "} {
		if at := bytes.Index(line[start:], []byte(stop)); at >= 0 {
			line = line[:start+at]
		}
	}
	return firstWords(line, maxTraceWords/2)
}

// appendChain adds a line such as "load cart: dial: refused". Of a long one it
// keeps the start and the last clause, where the deepest cause stands.
func appendChain(dst, line []byte) []byte {
	start := firstWords(line, maxTraceWords)
	at := bytes.LastIndex(line, []byte(": "))
	if len(start) == len(line) || at < 0 || !is(line, at+len(": "), letter) {
		return appendLine(dst, start)
	}
	last := firstWords(line[at+len(": "):], maxTraceWords)
	if at < len(start) {
		return appendLine(dst, line[:at+len(": ")+len(last)])
	}
	if key := skipBack(line, at, wordChar|dash); redact.MayBeSecretKey(string(line[key:at])) {
		last = line[key : at+len(": ")+len(last)] // redaction goes by the name
	}
	return appendLine(appendLine(dst, start), last)
}

func appendLine(dst, line []byte) []byte {
	if len(dst) > 0 {
		dst = append(dst, '\n')
	}
	return append(dst, line...)
}

// firstWords cuts a line by words and not by bytes, so that the lengths of its
// values do not move the cut.
func firstWords(line []byte, words int) []byte {
	at := 0
	for range words {
		next := bytes.IndexAny(line[at:], " ,")
		if next < 0 {
			return line
		}
		at = skip(line, at+next+1, blank)
	}
	return line[:skipBack(line, at, blank)]
}

// namesFrame reports whether a function's name comes next in a digest.
func namesFrame(shape []byte) bool {
	return ascii.HasSuffix(shape, "\nat ") || ascii.HasSuffix(shape, "\nin ")
}
