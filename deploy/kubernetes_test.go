package deploy

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// decode reads a manifest as the API server would: an unknown, repeated or wrongly cased field is an error.
func decode(t *testing.T, text []byte) (runtime.Object, error) {
	scheme, types := runtime.NewScheme(), runtime.NewSchemeBuilder(batch.AddToScheme, core.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	return runtime.Decode(serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer(), text)
}

func manifest[T runtime.Object](t *testing.T, file string) T {
	text, err := os.ReadFile("kubernetes/" + file)
	if err != nil {
		t.Fatal(err)
	}
	object, err := decode(t, text)
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return object.(T)
}

func TestDecodingIsStrict(t *testing.T) {
	_, err := decode(t, []byte("apiVersion: batch/v1\nkind: Job\nspec: {completionmode: Indexed}"))
	if !runtime.IsStrictDecodingError(err) {
		t.Fatalf("got %v", err)
	}
}

func TestJobsShareTheImageAndTheClaim(t *testing.T) {
	claim := manifest[*core.PersistentVolumeClaim](t, "volume.yaml")
	shards, merge := manifest[*batch.Job](t, "shards.yaml").Spec, manifest[*batch.Job](t, "merge.yaml").Spec
	if *shards.CompletionMode != batch.IndexedCompletion || shards.Template.Spec.Containers[0].Image != merge.Template.Spec.Containers[0].Image {
		t.Error("want an Indexed Job, and one image for it and its merge")
	}
	for _, job := range []batch.JobSpec{shards, merge} {
		if !slices.ContainsFunc(job.Template.Spec.Volumes, func(v core.Volume) bool {
			return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == claim.Name
		}) {
			t.Errorf("a Job does not use the claim %s", claim.Name)
		}
	}
}

// A cluster stands in for Kubernetes, with a folder for the image's workspace and one for the volume.
type cluster struct {
	*testing.T
	binary, image, state string
}

func (c cluster) pod(job *batch.Job, want int, env ...string) string {
	c.Helper()
	container, dir := job.Spec.Template.Spec.Containers[0], c.TempDir()
	must(c.T, dir, `cp -R "$1"/. . && rm -rf results && mkdir results`, c.image)
	for _, v := range container.Env {
		env = append(env, v.Name+"="+strings.Replace(v.Value, "/state", c.state, 1))
	}
	env = append(env, "PATH="+filepath.Dir(c.binary)+":"+os.Getenv("PATH"))
	log, code := shell(c.T, dir, env, slices.Concat(container.Command, container.Args)...)
	if code != want {
		c.Fatalf("%s exits %d, want %d:\n%s", job.Name, code, want, log)
	}
	return log
}

func TestIndexedJobAndItsMerge(t *testing.T) {
	c := cluster{t, build(t), t.TempDir(), t.TempDir()}
	shards, merge := manifest[*batch.Job](t, "shards.yaml"), manifest[*batch.Job](t, "merge.yaml")
	play := func(from, to int32) {
		for i := from; i < to; i++ {
			c.pod(shards, 0, "JOB_COMPLETION_INDEX="+strconv.Itoa(int(i)))
		}
	}
	must(t, c.image, `"$1" init . && "$1" gate --model builtin && "$1" versions export -o gate.jsonl`, c.binary)
	play(1, *shards.Spec.Completions)
	wantIn(t, c.pod(merge, 2), "missing shards: 1/4")
	play(0, 2) // the second as a retried pod
	c.pod(merge, 0)

	must(t, c.image, addHardScenes)
	play(0, *shards.Spec.Completions)
	c.pod(merge, 1)
	wantIn(t, must(t, c.state, `test -s report.html && cat withdrawals.jsonl`), `"withdrawn"`)
}
