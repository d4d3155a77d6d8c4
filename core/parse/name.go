package parse

import (
	"path"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// logKinds end the names of the several logs that one program keeps.
var logKinds = []string{"access", "error", "errors", "err", "out", "stdout", "stderr", "slow", "debug"}

// namesOf gives the service and the instance that a file is named after, given its
// path without extension or rotation. The instance is empty unless the name has one.
func namesOf(file string) (service, instance string) {
	if file == "" {
		return "", ""
	}
	file = strings.ReplaceAll(file, `\`, "/")
	base, folder := path.Base(file), path.Base(path.Dir(file))
	inFolder := folder != "." && folder != "/" && folder != ".."
	if ascii.All(base, ascii.IsDigit) && inFolder { // the kubelet's NAMESPACE_POD_UID/CONTAINER/0.log
		if parts := strings.Split(path.Base(path.Dir(path.Dir(file))), "_"); len(parts) == 3 {
			instance = parts[1]
		}
		return folder, instance
	}
	if parts := strings.Split(base, "_"); len(parts) == 3 { // its POD_NAMESPACE_CONTAINER-ID.log
		if dash := len(parts[2]) - 65; dash > 0 && parts[2][dash] == '-' {
			return parts[2][:dash], parts[0]
		}
	}
	if kind := strings.TrimSuffix(base, "_log"); slices.Contains(logKinds, kind) && inFolder && isLogRoot(path.Base(path.Dir(path.Dir(file)))) {
		return folder, "" // /var/log/nginx/access.log
	}
	base = withoutKind(base)
	if service = withoutReplica(base); service != base {
		return withoutKind(service), base
	}
	return base, ""
}

func isLogRoot(folder string) bool { return folder == "log" || folder == "logs" }

func withoutKind(name string) string {
	if at := strings.LastIndexAny(name, "-_."); at > 0 && slices.Contains(logKinds, name[at+1:]) {
		return name[:at]
	}
	return name
}

// withoutReplica takes off the number of a replica, as in "cart-2", or the
// endings that Kubernetes gives the pods of a deployment: "cart-6d4f9c7b58-x2k1p".
func withoutReplica[T ascii.Text](name T) T {
	last := ascii.SkipBack(name, len(name), ascii.IsAlnum)
	if mark := ascii.At(name, last-1); last < 2 || mark != '-' && mark != '_' || !ascii.IsLetter(name[0]) {
		return name
	}
	if len(name)-last <= 3 && ascii.All(name[last:], ascii.IsDigit) {
		return name[:last-1]
	}
	hash := ascii.SkipBack(name, last-1, ascii.IsAlnum)
	if len(name)-last == 5 && hash > 1 && last-hash > 5 && ascii.All(name[hash:last-1], isPodChar) && ascii.All(name[last:], isPodChar) {
		return name[:hash-1]
	}
	return name
}

// isPodChar leaves out the vowels, as Kubernetes does so that its random names spell nothing.
func isPodChar(c byte) bool {
	return ascii.IsDigit(c) || ascii.IsLower(c) && strings.IndexByte("aeiouy", c) < 0
}
