// Command floor is the least that any harness must do: it posts one ready-made
// body again and again, and reads each reply to its end. It scores and stores
// nothing, and prints each request's milliseconds to the first word as a JSON list.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

func main() {
	url := flag.String("url", "", "where to post")
	file := flag.String("body", "", "the file to post")
	word := flag.String("word", "", "the text whose arrival is timed")
	requests := flag.Int("requests", 1, "how many to send")
	concurrency := flag.Int("concurrency", 1, "how many at a time")
	flag.Parse()
	body, err := os.ReadFile(*file)
	if err != nil {
		log.Fatal(err)
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: *concurrency}}
	ttfw := make([]float64, *requests)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range *concurrency {
		workers.Go(func() {
			p := poster{client, *url, body, []byte(*word), make([]byte, 4<<10)}
			for i := next.Add(1) - 1; i < int64(*requests); i = next.Add(1) - 1 {
				took, err := p.post()
				if err != nil {
					log.Fatal(err)
				}
				ttfw[i] = took.Seconds() * 1000
			}
		})
	}
	workers.Wait()
	if err := json.NewEncoder(os.Stdout).Encode(ttfw); err != nil {
		log.Fatal(err)
	}
}

type poster struct {
	client           *http.Client
	url              string
	body, word, line []byte
}

// post returns the time until the word, or 0 if the reply has none.
func (p poster) post() (ttfw time.Duration, err error) {
	start := time.Now()
	resp, err := p.client.Post(p.url, "application/json", bytes.NewReader(p.body))
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("the mock answered %s", resp.Status)
	}
	lines := bufio.NewScanner(resp.Body)
	for lines.Buffer(p.line, len(p.line)); lines.Scan(); {
		if ttfw == 0 && bytes.Contains(lines.Bytes(), p.word) {
			ttfw = time.Since(start)
		}
	}
	return ttfw, lines.Err()
}
