package pattern

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// trace holds the pieces of a stack trace that decide its pattern.
type trace struct {
	exception, cause []byte
	frames           [topFrames][]byte
	count            int
	// innermostLast is Python's order: the frames lead up to the exception.
	innermostLast bool
	// closed is set once the frames of the first exception have ended.
	closed bool
}

// appendDigest reduces a stack trace to its first line, its exception, its top
// frames and its root cause, each a piece of the message and in its order. File
// names and line numbers are left out, so a new release keeps its patterns.
func appendDigest(dst, message []byte) (digest []byte, isTrace bool) {
	first, rest, _ := bytes.Cut(message, []byte("\n"))
	var t trace
	var previous []byte
	for line := range bytes.Lines(rest) {
		indented := is(line, 0, blank)
		line = trimBlanks(line)
		t.add(line, previous, indented)
		previous = line
	}
	if t.count == 0 {
		return dst, false
	}
	dst = append(dst, shortLine(trimBlanks(first))...)
	dst = appendLine(dst, t.exception)
	for _, frame := range t.frames[:t.count] {
		dst = appendLine(dst, frame)
	}
	return appendLine(dst, t.cause), true
}

func appendLine(dst, line []byte) []byte {
	if len(line) == 0 {
		return dst
	}
	return append(append(dst, '\n'), shortLine(line)...)
}

// shortLine cuts a long line after a fixed number of words, so that the lengths
// of its values do not move the cut.
func shortLine(line []byte) []byte {
	const bytesPerWord = 8
	at := 0
	for range maxTraceLine / bytesPerWord {
		next := bytes.IndexAny(line[at:], " ,")
		if next < 0 {
			return line
		}
		at = skip(line, at+next+1, blank)
	}
	return trimBlanks(line[:at])
}

func (t *trace) add(line, previous []byte, indented bool) {
	switch {
	case ascii.HasPrefix(line, `File "`) && bytes.Contains(line, []byte(`", line `)):
		t.addPythonFrame(line)
	case ascii.HasPrefix(line, "at ") && (bytes.IndexByte(line, '(') > 0 || bytes.Count(line, []byte(":")) >= 2 && indented):
		name, _, _ := bytes.Cut(line, []byte("("))
		t.addFrame(trimBlanks(name))
	case indented && bytes.Contains(line, []byte(".go:")):
		t.addFrame(goFunction(previous))
	case t.innermostLast:
		if name := line[:nameEnd(line)]; !indented && !t.closed && len(name) > 0 {
			t.cause, t.closed = name, true
		}
	case ascii.HasPrefix(line, "Caused by: "):
		t.cause, t.closed = line[:len("Caused by: ")+nameEnd(line[len("Caused by: "):])], t.count > 0
	case ascii.HasPrefix(line, "goroutine "):
		t.closed = t.count > 0
	case t.count == 0 && t.exception == nil:
		t.exception = exceptionIn(line)
	}
	if t.count == 0 {
		t.cause = nil // it would stand out of order
	}
}

func (t *trace) addFrame(name []byte) {
	if !t.closed && t.count < topFrames && len(name) > 0 {
		t.frames[t.count] = name
		t.count++
	}
}

// addPythonFrame keeps the last frames of the last traceback.
func (t *trace) addPythonFrame(line []byte) {
	if t.closed || !t.innermostLast {
		*t = trace{innermostLast: true}
	}
	if t.count == topFrames {
		t.count = copy(t.frames[:], t.frames[1:])
	}
	if at := bytes.LastIndex(line, []byte(", in ")); at >= 0 {
		t.addFrame(line[at+len(", "):])
	}
}

// goFunction gives a call's function without its import path, and nothing for
// the frames that every panic has.
func goFunction(call []byte) []byte {
	if at := bytes.LastIndexByte(call, '('); at > 0 && ascii.HasSuffix(call, ")") {
		call = call[:at]
	}
	if ascii.HasPrefix(call, "runtime.") || ascii.HasPrefix(call, "runtime/") || string(call) == "panic" || ascii.HasPrefix(call, "created by ") {
		return nil
	}
	return call[bytes.LastIndexByte(call, '/')+1:]
}

// nameEnd gives the end of the qualified name at the start of a line.
func nameEnd(line []byte) int {
	end := 0
	for is(line, end, wordChar|dot) || ascii.At(line, end) == '$' {
		end++
	}
	return end
}

// exceptionIn gives the exception that a line announces, without its message.
func exceptionIn(line []byte) []byte {
	if ascii.HasPrefix(line, "panic: ") || ascii.HasPrefix(line, "fatal error: ") {
		return line
	}
	name := line[:nameEnd(line)]
	qualified := bytes.Count(name, []byte(".")) >= 2 && (len(name) == len(line) || line[len(name)] == ':')
	if qualified || isException(name) || string(name) == "Error" {
		return name
	}
	return nil
}

// namesFrame reports whether a function's name comes next in a digest.
func namesFrame(shape []byte) bool {
	return ascii.HasSuffix(shape, "\nat ") || ascii.HasSuffix(shape, "\nin ")
}
