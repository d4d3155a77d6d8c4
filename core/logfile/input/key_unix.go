//go:build unix

package input

import (
	"os"
	"syscall"
)

// fileKey is equal for two names of one file, and rarely for others.
func fileKey(info os.FileInfo) uint64 {
	if info != nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			return stat.Ino
		}
	}
	return 0
}
