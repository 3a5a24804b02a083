package snapshot

import "testing"

func TestPrefix(t *testing.T) {
	for name, want := range map[string]string{"getHTTPStatus": "web_get_http_status", "listURLs": "web_list_urls", "a.b/c": "web_a_b_c", "web_get_page": "web_get_page"} {
		if got := Prefixed("web", name); got != want {
			t.Errorf("%s became %s, want %s", name, got, want)
		}
	}
	renamed := map[string]string{"get-sum": "c_get_sum", "echo": "c_echo"}
	if got := MentionAs("Like get-sum. Not forget-sum, nor echo.", renamed); got != "Like c_get_sum. Not forget-sum, nor echo." {
		t.Error(got)
	}
}
