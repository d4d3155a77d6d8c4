//go:build !unix

package input

import "os"

// fileKey has no inode to go by here, so every file is compared with every other.
func fileKey(os.FileInfo) uint64 { return 0 }
