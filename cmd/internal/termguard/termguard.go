// Package termguard keeps Bubble Tea v1 from asking the terminal for its
// background colour while the program starts. A terminal that never answers, as
// agents often have, would stall every command for five seconds, get stray bytes
// and lose typed input.
//
// Go initialises packages in the order of their paths, each as soon as its
// imports are ready. This one imports only syscall and sorts before os, so it
// runs before anything that could reach the terminal. Keep both true.
package termguard

import "syscall"

var term, hadTerm = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore gives TERM its value back. It is the first thing that main does.
func Restore() {
	if hadTerm {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
