package safehttp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// SigV4 signs requests with credentials from the AWS SDK's default chain,
// which is loaded by the first request.
type SigV4 struct {
	// Service is "es" for a domain and "aoss" for a serverless collection.
	Service string
	// Region and Profile default to the SDK's own settings.
	Region, Profile string

	mu     sync.Mutex
	config *aws.Config
	// loaded is when config was read.
	loaded time.Time
}

func (s *SigV4) authorize(request *http.Request, body []byte) error {
	ctx := request.Context()
	config, err := s.load(ctx)
	if err != nil {
		return err
	}
	keys, err := config.Credentials.Retrieve(ctx)
	if err != nil {
		return noAWSCredentials(err)
	}
	redact.Register(keys.SecretAccessKey)
	redact.Register(keys.SessionToken)
	sum := sha256.Sum256(body)
	hash := hex.EncodeToString(sum[:])
	request.Header.Set("X-Amz-Content-Sha256", hash)
	// The signer covers a positive length, and serverless collections refuse a signed one.
	length := request.ContentLength
	request.ContentLength = 0
	err = v4.NewSigner().SignHTTP(ctx, keys, request, hash, s.Service, config.Region, time.Now())
	request.ContentLength = length
	return err
}

func (s *SigV4) load(ctx context.Context) (*aws.Config, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.config != nil {
		return s.config, nil
	}
	config, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithRegion(s.Region), awsconfig.WithSharedConfigProfile(s.Profile), awsconfig.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, noAWSCredentials(err)
	}
	if config.Region == "" {
		return nil, fault.New(fault.ConfigurationInvalid, "no AWS region is set").WithHint("Set aws_region on the source, or export AWS_REGION.")
	}
	s.config, s.loaded = &config, time.Now()
	return s.config, nil
}

func noAWSCredentials(err error) error {
	return fault.New(fault.CredentialUnavailable, "no AWS credentials: %s", Excerpt(err.Error())).
		WithHint("Log in (`aws sso login`), set aws_profile on the source, or export AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
}

// refused reads the credentials again. The SDK renews only those whose expiry it
// knows, and not the ones that a login tool writes to ~/.aws/credentials. A
// serverless collection does not say why it refuses, so any 403 counts, though
// not more often than a helper program can be asked.
func (s *SigV4) refused(request *http.Request, response *Response) bool {
	s.mu.Lock()
	if rejectsAWSKeys(response) || time.Since(s.loaded) >= reloadInterval {
		s.config = nil
	}
	s.mu.Unlock()
	config, err := s.load(request.Context())
	if err != nil {
		return true // the next attempt reports it
	}
	keys, err := config.Credentials.Retrieve(request.Context())
	return err != nil || keys.SessionToken != request.Header.Get("X-Amz-Security-Token") ||
		!strings.Contains(request.Header.Get("Authorization"), "Credential="+keys.AccessKeyID+"/")
}

// rejectsAWSKeys tells expired or unknown credentials from a lack of permission. Amazon answers both with 403.
func rejectsAWSKeys(response *Response) bool {
	return response.Status == http.StatusUnauthorized || bytes.Contains(response.Body, []byte("security token included in the request")) ||
		bytes.Contains(response.Body, []byte("ExpiredToken"))
}

// AmazonHost reads the region and the service from the host of a domain or a
// serverless collection. Both are empty for any other host.
func AmazonHost(host string) (region, service string) {
	host, _, _ = strings.Cut(strings.ToLower(host), ":")
	labels := strings.Split(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cn"), ".")
	if len(labels) < 5 {
		return "", ""
	}
	switch last := labels[len(labels)-4:]; last[2] + "." + last[3] {
	case "amazonaws.com": // NAME.REGION.es.amazonaws.com
		region, service = last[0], last[1]
	case "on.aws": // NAME.aos.REGION.on.aws
		region, service = last[1], last[0]
	}
	switch service {
	case "es", "aos":
		return region, "es"
	case "aoss":
		return region, service
	}
	return "", ""
}

func (s *SigV4) describe() string { return "the AWS credentials, aws_region and aws_service" }
