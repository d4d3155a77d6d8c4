//go:build unix

package process

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func TestTheCommandsOfTheReadmeRun(t *testing.T) {
	const exampleCluster = "https://search.example.com:9200 --index 'logs-*'"
	local := strings.NewReplacer("go run ./cmd/searchops", "searchops", "kubectl logs deploy/api", "cat "+sampleLog(t), "app.log", sampleLog(t))
	ran := 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readFile(t, "../../../README.md"), -1) {
		for line := range strings.Lines(block[1]) {
			if !strings.Contains(line, "searchops") {
				continue
			}
			ran++
			t.Run("", func(t *testing.T) {
				if strings.Contains(line, exampleCluster) {
					index := opensearchtest.Load(t, opensearchtest.Dynamic, []byte(readFile(t, sampleLog(t))))
					line = strings.Replace(line, exampleCluster, opensearchtest.URL(t)+" --index "+index, 1)
				}
				if strings.Contains(line, "https:") {
					t.Fatalf("%s would leave this machine", line)
				}
				if text, status := output(t, program(t, "sh", "-c", local.Replace(line))); status != 0 || text == "" {
					t.Errorf("%s: exit status %d, %.300s", line, status, text)
				}
			})
		}
	}
	if ran == 0 {
		t.Error("the README has no commands")
	}
}

func TestTheLinksOfTheManualLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	link := regexp.MustCompile(`\]\(([\w./-]+)[)#]`)
	for _, page := range append(pages, "../../../README.md") {
		for _, found := range link.FindAllStringSubmatch(readFile(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), found[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
}
