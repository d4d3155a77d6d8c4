package stack

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// lastWords start the line that a runtime, a C library or a shell prints as a program dies.
var lastWords = []string{
	// Go
	"panic: ", "fatal error: ", "runtime: out of memory", "runtime: goroutine stack exceeds", "unexpected fault address", "SIGSEGV: ", "SIGABRT: ", "SIGBUS: ", "SIGILL: ",
	// The JVM
	"Exception in thread ", "Exception: java.lang.OutOfMemoryError", "Terminating due to java.lang.", "Aborting due to java.lang.", "java.lang.OutOfMemoryError",
	"Error occurred during initialization of VM", "Error: Could not find or load main class",
	"# A fatal error has been detected", "# There is insufficient memory", "# java.lang.OutOfMemoryError",
	// .NET and Dart
	"Unhandled exception.", "Unhandled exception:", "Unhandled Exception:", "Stack overflow.", "Process terminated.", "Out of memory", "Fatal error. ",
	// PHP, Python, Node.js, Erlang, Rust
	"PHP Fatal error:", "PHP Parse error:", "Fatal error: ", "Fatal Python error:", "<--- Last few GCs", "FATAL ERROR: ", "# Fatal error in", "# Fatal process", "# Fatal JavaScript",
	"Crash dump is being written", "Kernel pid terminated", "eheap_alloc: Cannot allocate", "memory allocation of ", "fatal runtime error:",
	// C and C++
	"terminate called ", "libc++abi: terminating", "pure virtual method called", "double free or corruption", "free(): ", "malloc(): ", "realloc(): ",
	"munmap_chunk(): ", "corrupted size vs.", "corrupted double-linked", "*** stack smashing", "*** buffer overflow", "*** Error in ", "*** Aborted at ",
	"Assertion failed", "AddressSanitizer:", "Kernel panic",
}

// OpensCrash knows the first line that is printed as a program dies.
func OpensCrash(line []byte) bool {
	if IsOrdinary(line) {
		return false
	}
	return ascii.HasAnyPrefix(line, lastWords...) || reportsSignal(line) || OpensNodeCrash(line) || opensRubyCrash(line) ||
		ascii.HasPrefix(line, "thread '") && (bytes.Contains(line, []byte(" panicked at ")) || ascii.HasSuffix(line, "overflowed its stack")) ||
		ascii.HasPrefix(line, "==") && ascii.HasAt(line, ascii.Skip(line, 2, ascii.IsDigit), "==ERROR: ") ||
		ascii.HasSuffix(line, "' failed.") && bytes.Contains(line, []byte(": Assertion `"))
}

var signals = []string{"Segmentation fault", "Killed", "Aborted", "Bus error", "Illegal instruction", "Floating point exception", "Trace/breakpoint trap", "Abort trap", "Terminated"}

// reportsSignal knows a shell's report, alone or as in "run.sh: line 3:  12 Killed  ./app".
func reportsSignal(line []byte) bool {
	if script := ascii.NextBlank(line, 0); ascii.HasAt(line, script-1, ": line ") {
		line = bytes.TrimLeft(line[script+len(" line "):], "0123456789: ")
	}
	for _, name := range signals {
		if ascii.At(line, 0) == name[0] && ascii.HasPrefix(line, name) {
			rest := line[len(name):]
			return len(rest) == 0 || ascii.HasAnyPrefix(rest, "  ", " (core dumped)", "(core dumped)") || ascii.HasPrefix(rest, ": ") && ascii.All(rest[2:], ascii.IsDigit)
		}
	}
	return false
}

// TellsOfCrash is wider and slower than OpensCrash. It is for a line without a header after a mild
// event, which is more likely the program's last than a part of that event: it names a signal or a
// lack of memory anywhere, or starts with an error that no logger would print there.
func TellsOfCrash(line []byte) bool {
	if name := line[:NameEnd(line)]; IsHeadline(line) && ascii.HasSuffix(name, "Error") && (bytes.IndexByte(name, '.') < 0 || ascii.HasPrefix(name, "java.lang.")) {
		return true
	}
	for _, words := range [...]string{"egmentation fault", "core dumped", "ut of memory", "OutOfMemoryError: ", "annot allocate memory", "exec format error", "OOMKilled", "std::bad_alloc"} {
		if bytes.Contains(line, []byte(words)) {
			return true
		}
	}
	return ascii.HasAnyPrefix(line, "** (", "Uncaught ", "npm ERR! ", "npm error ") || ascii.HasSuffix(line, ": Killed")
}

// OpensNodeCrash knows the place that Node.js prints above the source line and the error.
func OpensNodeCrash(line []byte) bool {
	if !ascii.IsDigit(ascii.At(line, len(line)-1)) || !ascii.HasAnyPrefix(line, "/", "node:", "file://") && ascii.At(line, 2) != '\\' {
		return false
	}
	file := line[:ascii.SkipBack(line, len(line), ascii.IsDigit)]
	return ascii.HasSuffix(file, ":") && ascii.NextBlank(line, 0) == len(line) &&
		(ascii.HasPrefix(file, "node:") || ascii.HasSuffix(file, "js:") || ascii.HasSuffix(file, "ts:"))
}

// opensRubyCrash knows "app.rb:7:in 'pay': no card (RuntimeError)" and "app.rb:7: [BUG] Segmentation fault".
func opensRubyCrash(line []byte) bool {
	place := ascii.NextBlank(line, 0)
	return ascii.HasSuffix(line, ")") && ascii.HasSuffix(line[:place], ":in") && bytes.Contains(line, []byte("': ")) || ascii.HasAt(line, place-1, ": [BUG] ")
}

// IsWarning knows Python's "/app/pay.py:7: DeprecationWarning: old", and PHP's, which belong to no trace.
func IsWarning(line []byte) bool {
	place := ascii.NextBlank(line, 0)
	return ascii.HasPrefix(line, "PHP Warning: ") || ascii.At(line, place-1) == ':' && place < len(line) && ascii.HasSuffix(line[:ascii.NextBlank(line, place+1)], "Warning:")
}
