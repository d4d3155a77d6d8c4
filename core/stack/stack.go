// Package stack knows the lines of stack traces and crashes in the common
// runtimes. The parser joins lines by it, and patterns are made from its frames.
// Each function takes one line with its indentation and without its newline.
package stack

import (
	"bytes"
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
)

// IsFrame knows the frames of Java, .NET, JavaScript, Python, Ruby, PHP, Rust,
// Elixir and Go, and the lines that stand for omitted ones.
func IsFrame(line []byte) bool {
	indent := ascii.Skip(line, 0, ascii.IsBlank)
	rest := line[indent:]
	switch first := ascii.At(rest, 0); {
	case first == '#':
		return ascii.IsDigit(ascii.At(rest, 1)) && ascii.At(rest, ascii.Skip(rest, 1, ascii.IsDigit)) == ' ' && bytes.ContainsAny(rest, "({")
	case first == 'F':
		return isPythonFrame(rest)
	case indent == 0:
		return ascii.HasPrefix(rest, "at ") && IsCall(rest[3:])
	default:
		return ascii.HasAnyPrefix(rest, "at ", "... ", "Suppressed: ", "--- End of ") ||
			isRubyFrame(rest) ||
			first == '(' && bytes.Contains(rest, []byte(".ex:")) || isGoPlace(rest) || isRustFrame(rest)
	}
}

func isPythonFrame(line []byte) bool {
	return ascii.HasPrefix(line, `File "`) && bytes.Contains(line, []byte(`", line `))
}

// isRubyFrame knows "from app.rb:7:in 'pay'", and the same without "from", as Logger and Rails print a backtrace.
func isRubyFrame(line []byte) bool {
	at := bytes.Index(line, []byte(":in "))
	return at > 0 && (ascii.HasPrefix(line, "from ") || ascii.IsDigit(line[at-1]) && bytes.IndexByte(line[:at], ' ') < 0 && ascii.HasSuffix(line, "'"))
}

// isRustFrame knows "2: shop::cart::load".
func isRustFrame(line []byte) bool {
	number := ascii.Skip(line, 0, ascii.IsDigit)
	return number > 0 && ascii.HasAt(line, number, ": ") && bytes.Contains(line, []byte("::"))
}

// isGoPlace knows "/src/main.go:14 +0x5a", which stands indented below its function.
func isGoPlace(line []byte) bool {
	end := ascii.NextBlank(line, 0)
	number := ascii.SkipBack(line, end, ascii.IsDigit)
	return number < end && (ascii.HasSuffix(line[:number], ".go:") || ascii.HasSuffix(line[:number], ".s:")) &&
		(end == len(line) || ascii.HasAt(line, end, " +0x") || ascii.HasAt(line, end, " (0x"))
}

// HasFrame reports whether any line of a text is a frame.
func HasFrame(text []byte) bool {
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		if IsFrame(line) {
			return true
		}
	}
	return false
}

// OpensTraceback knows the first line of a trace that ends with its exception, as Python's does.
func OpensTraceback(line []byte) bool {
	return ascii.HasAnyPrefix(line, "Traceback (most recent call last)", "Traceback (innermost last)")
}

// connectives start the lines between the parts of a trace, and those that a database adds to an exception.
var connectives = []string{
	"Caused by", "During handling of the above exception", "The above exception was the direct cause",
	"Stack trace:", "[stacktrace]", "stack backtrace:", "stack traceback:", "--- End of ", "[signal SIG", "created by ", "exit status ", "runtime stack:",
	"note: run with `RUST_BACKTRACE", "Node.js v", "(Use `node --trace", "PHP Stack trace:", "Current thread 0x", "<--- JS stacktrace", "<asynchronous suspension>",
	"DETAIL:  ", "HINT:  ", "CONTEXT:  ", "[SQL: ", "[parameters: ", "(Background on this error",
}

// Continues knows the unindented lines inside a trace that are neither frames nor exceptions.
func Continues(line []byte) bool {
	return ascii.HasAnyPrefix(line, connectives...) ||
		ascii.HasPrefix(line, "goroutine ") && ascii.HasSuffix(line, "]:") || ascii.HasPrefix(line, "... ") && ascii.IsDigit(ascii.At(line, 4))
}

// IsCall knows a function with its arguments, as Go prints it: "main.(*T).run(0x1)".
func IsCall(line []byte) bool {
	if !ascii.HasSuffix(line, ")") {
		return false
	}
	name := line[:max(0, bytes.LastIndexByte(line, '('))]
	return bytes.IndexByte(name, ' ') < 0 && (bytes.IndexByte(name, '.') > 0 || string(name) == "panic")
}

// IsException reports whether a name ends as those of exceptions do.
func IsException[T ascii.Text](name T) bool {
	return ascii.HasSuffix(name, "Exception") || ascii.HasSuffix(name, "Error") || ascii.HasSuffix(name, "Throwable")
}

// NameEnd gives the end of the qualified name with which a line starts: "a.b.C$D", "App\Error".
func NameEnd(line []byte) int {
	return ascii.Skip(line, 0, func(c byte) bool { return inName[c] })
}

var inName = func() (table [256]bool) {
	for c := range table {
		table[c] = ascii.IsWord(byte(c)) || c == '.' || c == '$' || c == '\\'
	}
	return table
}()

// IsHeadline knows a line that starts with the name of an exception.
func IsHeadline(line []byte) bool {
	end := NameEnd(line)
	return (end == len(line) || line[end] == ':' || ascii.HasAt(line, end, " [") || ascii.HasAt(line, end, " (0x")) && IsException(line[:end])
}

// IsPart reports whether a line can by itself be told to belong to a trace or a crash.
func IsPart(line []byte) bool {
	return !IsOrdinary(line) && (IsFrame(line) || OpensTraceback(line) || Continues(line) || IsHeadline(line) || OpensCrash(line))
}

// IsOrdinary quickly rules out most log messages by their first word. It is true only
// for a line that no other function of this package knows.
func IsOrdinary(line []byte) bool {
	if len(line) < 3 || line[0] <= ' ' || line[0] == '#' || line[0] == '=' || line[0] == '}' || ascii.HasAnyPrefix(line, phrases[line[0]]...) {
		return false
	}
	name := NameEnd(line)
	word := line[:ascii.NextBlank(line, name)]
	if last := word[len(word)-1]; len(word) == len(line) || last == ':' || last == 'n' && ascii.HasSuffix(word, ":in") || IsException(line[:name]) {
		return false
	}
	return line[len(line)-1] != ')' || bytes.IndexByte(word, '(') < 0
}

// phrases holds, by their initial, the fixed words with which lines of traces and crashes start.
var phrases = func() (table [256][]string) {
	for _, phrase := range slices.Concat(lastWords, signals, connectives, []string{"at ", "File ", "Traceback", "goroutine ", "thread '"}) {
		table[phrase[0]] = append(table[phrase[0]], phrase)
	}
	return table
}()

// Function gives the function that a frame names, as a part of the line, and nil for
// any other line. It leaves out files and line numbers, which change with each release.
// Go names a function on the line before its place; its runtime's own frames give nil.
func Function(line, previous []byte) []byte {
	indent := ascii.Skip(line, 0, ascii.IsBlank)
	switch line = bytes.TrimSpace(line); {
	case isPythonFrame(line):
		if at := bytes.LastIndex(line, []byte(", in ")); at >= 0 {
			return line[at+len(", "):]
		}
	case ascii.HasPrefix(line, "at ") && (bytes.IndexByte(line, '(') > 0 || indent > 0 && bytes.Count(line, []byte(":")) >= 2) && !bytes.Contains(line, []byte(".rs:")):
		name, _, _ := bytes.Cut(line, []byte("("))
		return bytes.TrimSpace(name)
	case isRubyFrame(line) && (indent > 0 || ascii.HasPrefix(line, "from ")):
		return line[bytes.Index(line, []byte(":in "))+1:]
	case ascii.HasPrefix(line, "#") && IsFrame(line) && bytes.Contains(line, []byte("): ")): // PHP
		_, call, _ := bytes.Cut(line, []byte("): "))
		name, _, _ := bytes.Cut(call, []byte("("))
		return name
	case indent > 0 && isRustFrame(line):
		if name := line[ascii.NextBlank(line, 0)+1:]; !ascii.HasAnyPrefix(name, "core::", "std::", "__rustc::") {
			return name
		}
	case indent > 0 && isGoPlace(line):
		call := bytes.TrimSpace(previous)
		if at := bytes.LastIndexByte(call, '('); at > 0 && ascii.HasSuffix(call, ")") {
			call = call[:at]
		}
		if len(call) > 0 && !ascii.HasAnyPrefix(call, "runtime.", "runtime/", "created by ") && string(call) != "panic" {
			return call[bytes.LastIndexByte(call, '/')+1:]
		}
	}
	return nil
}
