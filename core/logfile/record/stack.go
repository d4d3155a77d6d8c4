package record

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
	return isFrame(line) || opensCrash(line) || opensTraceback(line) || continuesTrace(line) || isCall(line) || isHeadline(line)
}

// isFrame knows the frames of Java, .NET, JavaScript, Python, Ruby, PHP and Go.
func isFrame(line []byte) bool {
	indent := runEnd(line, 0, isBlank)
	rest := line[indent:]
	switch {
	case indent > 0:
		return hasAnyPrefix(rest, "at ", `File "`, "from /", "... ", "Suppressed: ", "--- End of ") ||
			line[0] == '\t' && bytes.Contains(rest, []byte(".go:"))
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
		hasPrefix(line, "thread '") && bytes.Contains(line, []byte("' panicked at "))
}

func continuesTrace(line []byte) bool {
	return hasAnyPrefix(line, "Caused by", "During handling of the above exception", "The above exception was the direct cause",
		"Stack trace:", "stack backtrace:", "--- End of ", "[signal SIG", "created by ", "exit status ", "note: run with `RUST_BACKTRACE") ||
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
