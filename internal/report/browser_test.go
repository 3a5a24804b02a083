package report_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// browse opens testdata/driver.html on a page in headless Chromium, and returns what the driver saw.
func browse(t *testing.T, page string) (seen map[string]string) {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium on PATH, and no -short")
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	server := httptest.NewServer(mux)
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	dom, err := exec.CommandContext(t.Context(), chromium, append(args, server.URL+"/driver.html")...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, text := outline(t, string(dom))
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&seen); err != nil {
		t.Fatalf("the driver did not finish: %v\n%s", err, dom)
	}
	return seen
}

func TestPageInChromium(t *testing.T) {
	in := gateInput()
	in.Samples = replies("</script><img src=x onerror=alert(1)>\x00<!--")
	want := map[string]string{
		"listed":        "alarm/why-hot warmquery/ninety query-assistant/drafting/d7 database/rows warmquery/explain map/where",
		"searched":      "warmquery/ninety",
		"unmatched":     "",
		"cell":          "alarm/why-hot",
		"focus":         "SUMMARY",
		"reply":         `</script><img src=x onerror=alert(1)>\x00<!--`,
		"undecided":     "database/rows",
		"slash":         "search",
		"themes":        "rgb(14, 17, 22) rgb(246, 247, 249)",
		"foreignScript": "blocked",
	}
	if diff := cmp.Diff(want, browse(t, render(t, "html", in))); diff != "" {
		t.Error(diff)
	}
}
