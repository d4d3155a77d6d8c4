//go:build unix

package logfile

import (
	"os/exec"
	"syscall"
)

// detach keeps a command off the terminal, where a prompt would hang and garble the
// console, and makes cancelling it end the processes that it started too.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
