package safehttp

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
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
	s.config = &config
	return s.config, nil
}

func noAWSCredentials(err error) error {
	return fault.New(fault.CredentialUnavailable, "no AWS credentials: %s", Excerpt(err.Error())).
		WithHint("Log in (`aws sso login`), set aws_profile on the source, or export AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
}

func (s *SigV4) refused() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.config = nil
}

func (s *SigV4) describe() string { return "the AWS credentials, aws_region and aws_service" }
