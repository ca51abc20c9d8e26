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
	ID            string        `json:"id"`
	SubjectID     string        `json:"subjectId" doc:"The run or the campaign."`
	WithoutSource bool          `json:"withoutSource"`
	Status        ArchiveStatus `json:"status" enum:"queued,building,ready,failed"`
	Message       string        `json:"message" doc:"Why it failed, or what it lacks."`
	Digest        *string       `json:"digest" doc:"What to cite: the hash of its manifest, which has the hashes of all else."`
	SHA256        *string       `json:"sha256" doc:"Of the file, to check a download with."`
	Size          *int64        `json:"size"`
}
