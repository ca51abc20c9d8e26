package domain

// ArchiveStatus is where an archive is in its life.
type ArchiveStatus string

// The values of [ArchiveStatus].
const (
	ArchiveQueued   ArchiveStatus = "queued"
	ArchiveBuilding ArchiveStatus = "building"
	ArchiveReady    ArchiveStatus = "ready"
	ArchiveFailed   ArchiveStatus = "failed"
)

// Archive is the ZIP file of a run or a campaign.
type Archive struct {
	ID            string
	SubjectID     string
	WithoutSource bool
	Status        ArchiveStatus
	Message       string
	Digest        *string // What to cite: the hash of its manifest, which has the hashes of all else.
	SHA256        *string
	Size          *int64
}
