FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# The whole tree: embed.go carries the starter workspace, and .git gives --version.
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/thinkyeval ./cmd/thinkyeval

# Alpine has the root certificates, and the shell that hooks and the Kubernetes Jobs need.
FROM alpine:3.22
RUN adduser -D -u 65532 thinkyeval && install -d -o thinkyeval /workspace
COPY --from=build /out/thinkyeval /usr/local/bin/
USER 65532
WORKDIR /workspace
ENTRYPOINT ["thinkyeval"]
CMD ["--help"]
