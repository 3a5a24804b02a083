// Command launch runs a program, writes its wall time and peak memory to a
// file as JSON, and exits as it did: launch FILE PROGRAM [ARGUMENT...]
//
// It is a small process of its own because Linux counts a parent's peak into
// its child's, and the harness holds whole workspaces.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: launch FILE PROGRAM [ARGUMENT...]")
	}
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	start := time.Now()
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
	go func() { _ = cmd.Process.Signal(<-stop) }()
	_ = cmd.Wait() // the exit code says it
	text := fmt.Appendf(nil, `{"seconds":%f,"mb":%f}`, time.Since(start).Seconds(), peakBytes(cmd.ProcessState)/1e6)
	if err := os.WriteFile(os.Args[1], text, 0o666); err != nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
