package parse

import "bytes"

func hasTrace(lines []byte) bool {
	for line := range bytes.SplitSeq(lines[1:], []byte("\n")) {
		if isFrame(line) {
			return true
		}
	}
	return false
}

// mayContinueTrace reports whether an unindented line can be part of a stack trace.
func mayContinueTrace(line []byte) bool {
	return isFrame(line) || opensCrash(line) || opensTraceback(line) || continuesTrace(line) || isCall(line) || isHeadline(line) || line[0] == '}'
}

// isFrame knows the frames of Java, .NET, JavaScript, Python, Ruby, PHP and Go.
func isFrame(line []byte) bool {
	indent := runEnd(line, 0, isBlank)
	rest := line[indent:]
	switch {
	case indent > 0:
		return hasAnyPrefix(rest, "at ", `File "`, "... ", "Suppressed: ", "--- End of ") ||
			hasPrefix(rest, "from ") && bytes.Contains(rest, []byte(":in ")) || line[0] == '\t' && bytes.Contains(rest, []byte(".go:"))
	case peek(rest, 0) == '#':
		return isDigit(peek(rest, 1)) && peek(rest, digitsEnd(rest, 1)) == ' ' && bytes.ContainsAny(rest, "({")
	default:
		return hasPrefix(rest, "at ") && isCall(rest[3:])
	}
}

func opensTraceback(line []byte) bool { return hasPrefix(line, "Traceback (most recent call last)") }

// opensCrash knows the first line that a runtime prints as a program dies.
func opensCrash(line []byte) bool {
	return hasAnyPrefix(line, "panic: ", "fatal error: ", "Exception in thread ", "Unhandled exception. ") ||
		hasPrefix(line, "thread '") && bytes.Contains(line, []byte(" panicked at ")) || opensNodeCrash(line) || opensRubyCrash(line)
}

// opensNodeCrash knows the place that Node prints above the source line and the error.
func opensNodeCrash(line []byte) bool {
	if !isDigit(peek(line, len(line)-1)) || !hasAnyPrefix(line, "/", "node:", "file://") && peek(line, 2) != '\\' {
		return false
	}
	place := line[:tokenEnd(line, 0)]
	file := bytes.TrimRight(place, "0123456789")
	return hasSuffix(file, ":") && len(place) == len(line) && (hasPrefix(file, "node:") || hasSuffix(file, "js:") || hasSuffix(file, "ts:"))
}

// opensRubyCrash knows "app.rb:7:in 'pay': no card (RuntimeError)".
func opensRubyCrash(line []byte) bool {
	return hasSuffix(line, ")") && hasSuffix(line[:tokenEnd(line, 0)], ":in") && bytes.Contains(line, []byte("': "))
}

// isPythonWarning knows "/app/pay.py:7: DeprecationWarning: old".
func isPythonWarning(line []byte) bool {
	place := tokenEnd(line, 0)
	return peek(line, place-1) == ':' && place < len(line) && hasSuffix(line[:tokenEnd(line, place+1)], "Warning:")
}

func continuesTrace(line []byte) bool {
	return hasAnyPrefix(line, "Caused by", "During handling of the above exception", "The above exception was the direct cause",
		"Stack trace:", "stack backtrace:", "--- End of ", "[signal SIG", "created by ", "exit status ", "note: run with `RUST_BACKTRACE", "Node.js v", "(Use `node --trace") ||
		hasPrefix(line, "goroutine ") && hasSuffix(line, "]:") || hasPrefix(line, "... ") && isDigit(peek(line, 4))
}

// isCall knows a function with its arguments, as Go prints it: "main.(*T).run(0x1)".
func isCall(line []byte) bool {
	if !hasSuffix(line, ")") {
		return false
	}
	name := line[:max(0, bytes.LastIndexByte(line, '('))]
	return bytes.IndexByte(name, ' ') < 0 && (bytes.IndexByte(name, '.') > 0 || string(name) == "panic")
}

// isHeadline knows a line that starts with the name of an exception.
func isHeadline(line []byte) bool {
	end := runEnd(line, 0, func(c byte) bool { return isName(c) || c == '$' || c == '\\' })
	return (end == len(line) || line[end] == ':' || hasPrefix(line[end:], " [")) && isException(line[:end])
}

func isException(name []byte) bool {
	return hasSuffix(name, "Exception") || hasSuffix(name, "Error") || hasSuffix(name, "Throwable")
}

func isTraceLine(text []byte) bool {
	return text[0] == '"' || isHeadline(text) || continuesTrace(text) || isFrame(text) || opensCrash(text)
}
