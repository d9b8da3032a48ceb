package io.sluice.bridge;

import io.sluice.testing.TestPostgres;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a real database, beside one broker and resolver. The tests mostly wait, so they run side by side. */
@Timeout(60)
@Execution(ExecutionMode.CONCURRENT)
abstract class SiteFixture {
    @RegisterExtension
    static final Pipeline.Shared SHARED = new Pipeline.Shared();

    Pipeline pipeline;
    Site site;

    @BeforeEach
    void openSite() throws Exception {
        TestPostgres server = TestPostgres.shared();
        pipeline = SHARED.pipeline;
        site = new Site(pipeline, server);
    }

    @AfterEach
    void closeSite() throws SQLException {
        site.close();
    }
}
