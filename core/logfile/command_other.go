//go:build !unix

package logfile

import "os/exec"

func detach(*exec.Cmd) {}
